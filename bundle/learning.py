"""A plain convolutional network in PyTorch: its training, with checkpoints, and its export."""

import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from asmpipe.arrays import Array
from asmpipe.convnet.contrast import CHANNELS, ONE, contrast
from asmpipe.convnet.network import quantised
from asmpipe.io.atomic import atomic

CHECKPOINT_STEPS = 500
WARM_UP = 0.02  # the share of the steps over which the learning rate rises. It then falls to zero

BatchLoss = Callable[["TorchNetwork", np.random.Generator], Tensor]


class TorchNetwork(nn.Module):
    """3 × 3 convolutions of (channels, stride), each normalised and rectified, then a 1 × 1."""

    def __init__(self, layers: Sequence[tuple[int, int]], outputs: int, seed: int) -> None:
        super().__init__()
        torch.manual_seed(seed)
        widths = [CHANNELS, *(channels for channels, _ in layers)]
        self.strides = [stride for _, stride in layers]
        # Kept as matrices, which is what the Muon optimiser works on.
        self.filters = nn.ParameterList(
            torch.randn(after, 9 * before) / (9 * before) ** 0.5
            for before, after in pairwise(widths)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(width, momentum=0.03) for width in widths[1:])
        self.head = nn.Linear(widths[-1], outputs)
        nn.init.normal_(self.head.weight, std=0.005)
        nn.init.zeros_(self.head.bias)

    def forward(self, images: Sequence[Array]) -> Tensor:
        """(batch, rows, columns, outputs) of float32 images."""
        inputs = np.stack([contrast(image)[1:-1, 1:-1] for image in images])
        x = (torch.from_numpy(inputs).bfloat16() / ONE).permute(0, 3, 1, 2)
        for matrix, norm, stride in zip(self.filters, self.norms, self.strides, strict=True):
            filters = matrix.bfloat16().view(len(matrix), 3, 3, -1).permute(0, 3, 1, 2)
            x = functional.relu_(norm(functional.conv2d(x, filters, None, stride, 1)))
        return self.head(x.permute(0, 2, 3, 1).float())

    def arrays(self) -> dict[str, Array]:
        """As `load_convnet` reads them, with each normalisation folded into its layer."""
        state = {name: value.numpy() for name, value in self.state_dict().items()}
        layers = []
        for k in range(len(self.strides)):
            gains = state[f"norms.{k}.weight"] / np.sqrt(state[f"norms.{k}.running_var"] + 1e-5)
            filters = (state[f"filters.{k}"] * gains[:, None]).reshape(len(gains), 3, 3, -1)
            biases = state[f"norms.{k}.bias"] - gains * state[f"norms.{k}.running_mean"]
            layers.append((filters, biases))
        layers.append((state["head.weight"][:, None, None], state["head.bias"]))
        arrays = {"strides": np.array([*self.strides, 1])}
        for k, (filters, biases) in enumerate(layers):
            whole, gains = quantised(filters)
            arrays |= {f"{k}/filters": whole, f"{k}/gains": gains, f"{k}/biases": biases}
        return arrays


def learn(
    network: TorchNetwork, batch_loss: BatchLoss, steps: int, seed: int, checkpoint: Path
) -> None:
    """Take `steps` batches, or those that remain after the checkpoint."""
    others = [*network.norms.parameters(), *network.head.parameters()]
    optimisers = [
        torch.optim.Muon(network.filters.parameters(), 0.012, weight_decay=0.03, momentum=0.9),
        torch.optim.AdamW(others, 0.004, (0.9, 0.98), weight_decay=0.01, fused=True),
    ]
    parts, first = [network, *optimisers], 0
    if checkpoint.exists():
        first, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    losses = []
    for step in range(first, steps):
        done = (step + 0.5) / steps
        for optimiser in optimisers:
            rate = optimiser.defaults["lr"] * min(done / WARM_UP, (1 - done) ** 1.5)
            optimiser.param_groups[0]["lr"] = rate
        # Seeded by the step, so that a resumed training sees the same batches.
        loss = batch_loss(network, np.random.default_rng([seed, step]))
        network.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
        losses.append(loss.item())
        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            with atomic(checkpoint) as scratch:
                torch.save([step + 1, *(part.state_dict() for part in parts)], scratch)
            progress = f"{checkpoint.stem}: step {step + 1} of {steps}, loss {np.mean(losses):.4f}"
            print(f"{progress}, {time.process_time() / 60:.1f} CPU minutes", flush=True)
            losses.clear()
