"""Training of the detector's second network, on faces and on the first one's mistakes."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from asmpipe.arrays import Array
from asmpipe.augment.clutter import texture
from asmpipe.convnet.network import ConvNet
from asmpipe.detect.cnn import CROP_HEIGHT, CROP_SIDE, FINEST_HEIGHT, Pyramid, propose
from asmpipe.geometry.poses import leaders, moved, moves_between
from asmpipe.geometry.resample import middle
from bundle.learning import TorchNetwork, learn
from bundle.scenes import HARDSHIP, Scenes, turn
from bundle.sets import Photo

LAYERS = ((16, 2), (32, 2), (32, 1), (64, 2), (64, 1), (96, 2), (96, 1))
STEPS, BATCH = 30_000, 128
LEAST_HEIGHT = 13.0  # of a face to learn from, in its photo's pixels
MISPLACED = (0.075, 0.075, 0.13, 0.2)  # deviations of a proposal: x, y, log size and roll
MISTAKE = -2.6  # the first network's log odds from which a false proposal is learnt from
SCANS = (0, 0, 0, 0, 1, 2, 3)  # of each photo, at random sizes: the quarter turns
KINDS = {"face": 0.4, "mistake": 0.53, "turned over": 0.055, "part": 0.01, "texture": 0.005}


def train_verifier(
    photos: list[Photo], proposer: ConvNet, seed: int, checkpoint: Path
) -> TorchNetwork:
    scenes, network = Scenes(photos, LEAST_HEIGHT), TorchNetwork(LAYERS, 5, seed)
    indices, mistakes, shares = _mistakes(photos, proposer, np.random.default_rng(seed))

    def sample(kind: str, mistake: int, random: np.random.Generator) -> tuple[Array, Array]:
        index, row = scenes.face(random)
        pose = photos[index].poses[row : row + 1]
        if kind == "mistake":
            index, pose = indices[mistake], mistakes[mistake : mistake + 1]
        elif kind == "turned over":
            pose = pose * (1, turn(1, random.uniform(80, 280)))
        elif kind == "part" and abs(pose[0, 1]) > 60:
            pose = moved(pose, np.array([[turn(0.3, random.uniform(0, 360)), -1.3]]))
        elif kind == "part":
            kind = "face"
        [[centre, edge]] = moved(pose, (random.standard_normal((1, 4)) * MISPLACED).view(complex))
        image, poses = scenes.view(index, centre, edge / CROP_HEIGHT, CROP_SIDE, random)
        window, target = np.array([[middle(CROP_SIDE), CROP_HEIGHT]]), np.zeros(5, np.float32)
        if kind == "face":
            target[0], target[1:] = 1, moves_between(window, poses[row : row + 1]).view(float)
            window = poses[row : row + 1]
        elif kind == "texture":
            image = texture(CROP_SIDE, random)
        elif kind == "mistake" and random.random() < 0.06:
            image = 255 - image
        return HARDSHIP.spoil_face(image, window[0, 0], window[0, 1], random), target

    def batch_loss(network: TorchNetwork, random: np.random.Generator) -> Tensor:
        kinds = random.choice(list(KINDS), BATCH, p=list(KINDS.values())).tolist()
        chosen = np.searchsorted(shares, random.random(BATCH)).tolist()
        images, targets = zip(*map(sample, kinds, chosen, [random] * BATCH), strict=True)
        outputs, wanted = network(images).mean(dim=(1, 2)), torch.from_numpy(np.array(targets))
        entropy = functional.binary_cross_entropy_with_logits(outputs[:, 0], wanted[:, 0])
        misses = functional.smooth_l1_loss(
            outputs[:, 1:], wanted[:, 1:], reduction="none", beta=0.03
        )
        return entropy + (misses @ torch.tensor([1.5, 1.5, 1.0, 0.7])) @ wanted[:, 0] / BATCH

    learn(network, batch_loss, STEPS, seed, checkpoint)
    return network


def _mistakes(
    photos: list[Photo], proposer: ConvNet, random: np.random.Generator
) -> tuple[Array, Array, Array]:
    """Each false proposal's photo and pose, and the running total of their shares."""
    indices, mistakes, odds = [], [], []
    for index, photo in enumerate(photos):
        # An upright photo may hold faces that nobody annotated.
        for turns in SCANS if photo.complete else [int(random.integers(1, 4))]:
            pyramid = Pyramid(photo.grey, FINEST_HEIGHT * (1 + bool(turns)) * 2 ** random.random())
            for level in range(len(pyramid.steps)):
                poses, scores = propose(proposer, pyramid, level, turns, MISTAKE)
                false = leaders(poses, 0.3, 1.5) == np.arange(len(poses))
                false &= ~near_a_face(poses, photo.poses).any(axis=1)
                indices += [index] * int(false.sum())
                mistakes.append(poses[false])
                odds.append(scores[false] - bool(turns))
    shares = np.cumsum((1 + np.exp(-np.concatenate(odds))) ** -1.0)
    print(f"verifier: {len(indices):,} false proposals", flush=True)
    return np.array(indices), np.concatenate(mistakes), shares[:-1] / shares[-1]


def near_a_face(poses: Array, faces: Array) -> Array:
    """(k, m): which poses are too like which faces to be called false."""
    ratios = poses[:, 1:] / faces[:, 1]
    larger = np.maximum(np.abs(poses[:, 1:]), np.abs(faces[:, 1]))
    alike = (np.abs(np.log(np.abs(ratios))) < math.log(2.6)) & (np.abs(np.angle(ratios)) < 1.3)
    return alike & (np.abs(poses[:, :1] - faces[:, 0]) < 0.65 * larger)
