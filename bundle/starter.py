"""Training of the network that gives the cascade its start shape."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from asmpipe.arrays import as_points
from asmpipe.augment.hardship import Hardship
from asmpipe.augment.warps import grid
from asmpipe.methods.cascade import first_weights
from asmpipe.methods.regression.placement import Placement
from asmpipe.methods.regression.samples import Samples
from asmpipe.methods.regression.starter import SIDE, SPAN, STRIDE
from asmpipe.shapes.pca import ShapeModel
from asmpipe.shapes.schemes import IBUG68
from bundle.learning import TorchNetwork, learn
from bundle.sets import LandmarkSet

LAYERS = ((16, 2), (32, 2), (48, 1), (80, 2), (80, 1), (80, 1), (80, 1), (80, 1))
STEPS, BATCH = 50_000, 48
HARDSHIP = Hardship(occluders=0.42, shadows=0.25, poor_camera=0.35, border=0.1)
TURNED = 0.3
CELLS = torch.from_numpy(as_points(grid(np.arange(0, SIDE, STRIDE)).ravel())).float()


def train_starter(faces: LandmarkSet, seed: int, checkpoint: Path) -> TorchNetwork:
    weights = first_weights(faces.views, faces.shapes, IBUG68)
    placement, shape_model = Placement.from_arrays(weights), ShapeModel.from_arrays(weights)
    drawing = np.random.default_rng(seed)
    samples = Samples(
        faces.views,
        faces.shapes,
        IBUG68,
        placement,
        shape_model,
        HARDSHIP,
        TURNED,
        drawing,
        SIDE,
        SPAN,
    )
    network = TorchNetwork(LAYERS, 3 * IBUG68.size, seed)

    def batch_loss(network: TorchNetwork, random: np.random.Generator) -> Tensor:
        drawing.bit_generator.state = random.bit_generator.state
        # Half are framed by a box, some of them badly, and half as a second pass frames them.
        framings = [(1.0, False)] * 3 + [(1.6, False), (0.9, True)] + [(0.45, True)] * 3
        images, shapes = zip(*(samples.face(*framings[k % 8]) for k in range(BATCH)), strict=True)
        truth = torch.from_numpy(as_points(np.array(shapes))).float().transpose(1, 2)[:, None]
        outputs = network(images).view(BATCH, len(CELLS), 3, -1)
        votes = torch.log_softmax(outputs[:, :, 0], dim=1)
        places = CELLS[:, :, None] + STRIDE * outputs[:, :, 1:]
        found = (votes.exp()[:, :, None] * places).sum(dim=1, keepdim=True)
        distances = (((found - truth) ** 2).sum(dim=2) + 0.02).sqrt()
        # The cells around a landmark should be the ones that vote, and each should point at it.
        near = torch.softmax(((CELLS[:, :, None] - truth) ** 2).sum(dim=2) / -40, dim=1)
        own = (places - truth).abs().sum(dim=2)
        guidance = (near * (0.15 * own - 0.3 * votes)).sum(dim=1)
        return (2 * torch.log1p(distances / 2)).mean() + guidance.mean()

    learn(network, batch_loss, STEPS, seed, checkpoint)
    return network
