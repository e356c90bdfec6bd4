"""Training of the detector's first network, which scans a level of the image's pyramid."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from asmpipe.arrays import Array
from asmpipe.augment.clutter import texture
from asmpipe.augment.warps import grid
from asmpipe.detect.cnn import STRIDE, USUAL_HEIGHT
from asmpipe.geometry.resample import middle
from bundle.learning import TorchNetwork, learn
from bundle.scenes import HARDSHIP, Scenes, turn
from bundle.sets import Photo

LAYERS = ((16, 2), (32, 2), (32, 1), (48, 2), (48, 1), (48, 1), (48, 1))
STEPS, BATCH, SIDE = 42_000, 64, 72
HEIGHTS = (12.0, 42.0)  # in pixels of a level, of the faces that it must find
TOO_LARGE = 75.0  # a face whose middle is to be rejected at this level
ROLLS = (55, 85)  # in degrees: up to the first a face must be found, and past the second it is none
CELLS = grid(np.arange(0, SIDE, STRIDE)).ravel()


def train_proposer(photos: list[Photo], seed: int, checkpoint: Path) -> TorchNetwork:
    scenes, network = Scenes(photos, HEIGHTS[0]), TorchNetwork(LAYERS, 5, seed)
    network.head.bias.data[0] = -4

    def batch_loss(network: TorchNetwork, random: np.random.Generator) -> Tensor:
        images, targets = zip(*(_sample(scenes, random) for _ in range(BATCH)), strict=True)
        outputs = network(images).view(-1, 5)
        wanted = torch.from_numpy(np.concatenate(targets))
        face, weight, near = wanted[:, :3].T
        entropy = functional.binary_cross_entropy_with_logits(outputs[:, 0], face, reduction="none")
        # Focal: the countless easy cells count for little.
        focus = (torch.sigmoid(outputs[:, 0]) - face).abs()
        misses = functional.smooth_l1_loss(
            outputs[:, 1:], wanted[:, 3:], reduction="none", beta=0.05
        )
        placing = misses @ torch.tensor([1.5, 1.5, 1.0, 0.8])
        return ((entropy * focus) @ weight + placing @ near) / (2 * BATCH)

    learn(network, batch_loss, STEPS, seed, checkpoint)
    return network


def _sample(scenes: Scenes, random: np.random.Generator) -> tuple[Array, Array]:
    kind, size, x, y, tilted = random.random(5).tolist()
    index, row = scenes.face(random)
    photo = scenes.photos[index]
    centre, edge = photo.poses[row].tolist()
    roll = random.uniform(-50, 50) if tilted < 0.3 else random.normal(0, 7)
    height = min(HEIGHTS[0] * (HEIGHTS[1] / HEIGHTS[0]) ** size, 1.3 * abs(edge))
    place = complex(x - 0.5, y - 0.5) * 0.6 * SIDE
    if kind < 0.01:
        return texture(SIDE, random), _targets(photo.poses[:0], photo.valid[:0], True)
    if kind < 0.05:  # a face that is turned over
        roll = random.uniform(90, 270)
    elif kind < 0.09:  # a part of a large face
        height = min(TOO_LARGE * 2.5**size, 1.5 * abs(edge))
        place *= height / 40
    step = turn(abs(edge) / height, roll)
    centre -= step * place
    if kind > 0.72:  # anywhere
        index = int(random.integers(len(scenes.photos)))
        while not scenes.photos[index].complete:
            index = int(random.integers(len(scenes.photos)))
        photo = scenes.photos[index]
        rows, columns = photo.grey.shape
        step = turn(0.8 * 7**size, roll if kind < 0.95 else 360 * tilted)
        reach = min(abs(step) * SIDE / 3, rows / 2, columns / 2)
        centre = complex(reach + x * (columns - 2 * reach), reach + y * (rows - 2 * reach))
    image, poses = scenes.view(index, centre, step, SIDE, random)
    centre, edge = (middle(SIDE) + place, complex(height)) if kind > 0.72 else poses[row].tolist()
    return HARDSHIP.spoil_face(image, centre, edge, random), _targets(
        poses, photo.valid, photo.complete
    )


def _targets(poses: Array, valid: Array, complete: bool) -> Array:
    """For each cell: face or not, the weights of that and of the move to the face, and the move."""
    targets = np.zeros((len(CELLS), 7), np.float32)
    targets[:, 1] = 1 if complete else 0.3
    heights, rolls = np.abs(poses[:, 1]), np.degrees(np.abs(np.angle(poses[:, 1])))
    seen = np.abs(poses[:, 0] - middle(SIDE)) < 0.75 * SIDE + heights / 2
    seen &= (rolls < ROLLS[1]) & (heights < TOO_LARGE) & (heights > 5)
    if not seen.any():
        return targets
    poses, heights = poses[seen], heights[seen]
    wanted = valid[seen] & (rolls[seen] < ROLLS[0])
    wanted &= (heights >= HEIGHTS[0] * 0.95) & (heights <= HEIGHTS[1] * 1.05)
    apart = poses[:, 0] - CELLS[:, None]
    distances = np.maximum(np.abs(apart.real), np.abs(apart.imag)) - STRIDE / 2
    nearest = (distances / heights).argmin(axis=1)
    cells = np.arange(len(CELLS))
    away, wanted = distances[cells, nearest] / heights[nearest], wanted[nearest]
    targets[:, 0] = wanted & (away < 0.06)
    targets[away < 0.3, 1] = targets[away < 0.3, 0]
    targets[:, 2] = np.where(away < 0.06, 1, 0.3) * (wanted & (away < 0.3))
    moves = [apart[cells, nearest] / USUAL_HEIGHT, np.log(poses[nearest, 1] / USUAL_HEIGHT)]
    targets[:, 3:] = np.column_stack(moves).view(float)
    return targets
