"""A fit, from the crop to the points.

Points are complex numbers here, so a pose is a product and a sum: z ↦ turn·z + shift takes the
mean shape, whose span is 1, into the crop.
"""

from typing import Any

import numpy as np

from asmpipe.arrays import Array
from asmpipe.geometry.resample import halve, pack, warp
from asmpipe.geometry.similarity import pose
from asmpipe.jit import kernel

DIRECTIONS = 8
CELLS = 4  # along each side of a descriptor, 4 px apart
ROW = CELLS * DIRECTIONS
GRADIENTS = CELLS * ROW
FEATURES = GRADIENTS + CELLS * CELLS  # and each cell's brightness
LOCAL = 32  # hidden units of each anchor
JOINT = 128  # hidden units over all anchors
DEFORMATION_GAIN = 16.0  # brings a deformation to about the size of a hidden unit
MARGIN = 12  # pixels of a map beyond the shape
EDGE = 0.2  # a contrast at which gradients saturate, so that a shadow's edge drowns no other
DARK = 2.0  # grey levels: below this, a contrast is mostly sensor noise
FLAT = 4.0  # a descriptor with less contrast than this in all is not stretched to full length

PackedOctaves = tuple[Array, Array, Array]
"""The crop at its whole, half and quarter size, each packed."""

Maps = tuple[Array, Array, complex, complex]
"""Pooled gradients and brightness, and the turn and shift from the crop to their entries."""


@kernel
def make_octaves(crop: Array) -> PackedOctaves:
    half = halve(crop)
    return pack(crop), pack(half), pack(halve(half))


@kernel
def sample(
    octaves: PackedOctaves, step: complex, origin: complex, height: int, width: int
) -> Array:
    """The crop at origin + step·(x + iy), from the octave that suits the step."""
    octave = (abs(step) > 1.6) + (abs(step) > 3.2)
    scale = 1 / (1 << octave)
    corner = (origin + (0.5 + 0.5j)) * scale - (0.5 + 0.5j)
    return warp(octaves[octave], step * scale, corner, height, width)


@kernel
def orientations(face: Array) -> Array:
    """(h, w × 8): the contrast in each direction, summed over 2 × 2 pixels inside the border.

    A gradient is divided by the brightness around it, which cancels the light's strength. It
    saturates, and is split between the axis and the diagonal that it lies between.
    """
    height, width = face.shape[0] // 2 - 1, face.shape[1] // 2 - 1
    sums = np.empty((height, width * DIRECTIONS), np.float32)
    xs, ys = np.empty((2, 2 * width), np.float32), np.empty((2, 2 * width), np.float32)
    zero, root = np.float32(0), np.float32(2**0.5)
    for y in range(height):
        for r in range(2):
            above, row, below = face[2 * y + r], face[2 * y + r + 1], face[2 * y + r + 2]
            for x in range(2 * width):
                light = row[x] + row[x + 2] + above[x + 1] + below[x + 1] + np.float32(4 * DARK)
                dx, dy = row[x + 2] - row[x], below[x + 1] - above[x + 1]
                limit = np.float32(EDGE / 4) * light + np.sqrt(dx * dx + dy * dy)
                gain = np.float32(2 * EDGE) / limit
                xs[r, x], ys[r, x] = dx * gain, dy * gain
        for x in range(width):
            e = w = s = n = se = sw = ne = nw = zero
            for pixel in range(4):
                dx, dy = xs[pixel >> 1, 2 * x + (pixel & 1)], ys[pixel >> 1, 2 * x + (pixel & 1)]
                e, w = e + max(dx - abs(dy), zero), w + max(-dx - abs(dy), zero)
                s, n = s + max(dy - abs(dx), zero), n + max(-dy - abs(dx), zero)
                se, sw = se + max(min(dx, dy), zero), sw + max(min(-dx, dy), zero)
                ne, nw = ne + max(min(dx, -dy), zero), nw + max(min(-dx, -dy), zero)
            at = x * DIRECTIONS
            sums[y, at], sums[y, at + 1], sums[y, at + 2], sums[y, at + 3] = e, w, s, n
            sums[y, at + 4], sums[y, at + 5] = root * se, root * sw
            sums[y, at + 6], sums[y, at + 7] = root * ne, root * nw
    return sums


@kernel
def pool(sums: Array) -> Array:
    """Blur by [1 2 1] both ways, inside the border, as (h, 2, w/2 × 8).

    Even and odd columns lie apart, so that a descriptor's row of cells is one run of memory.
    """
    height, width = sums.shape[0] - 2, sums.shape[1] // DIRECTIONS - 2
    pooled = np.empty((height, 2, width // 2 * DIRECTIONS), np.float32)
    line, blurred = np.empty(sums.shape[1], np.float32), np.empty(width * DIRECTIONS, np.float32)
    # Moved two floats at a time: the compiler does not vectorise so short a run.
    pairs, out = blurred.view(np.uint64), pooled.view(np.uint64)
    for y in range(height):
        for k in range(len(line)):
            line[k] = sums[y, k] + np.float32(2) * sums[y + 1, k] + sums[y + 2, k]
        for k in range(len(blurred)):
            total = line[k] + np.float32(2) * line[k + DIRECTIONS] + line[k + 2 * DIRECTIONS]
            blurred[k] = np.float32(0.25) * total
        for x in range(width):
            for k in range(DIRECTIONS // 2):
                out[y, x & 1, (x >> 1) * (DIRECTIONS // 2) + k] = pairs[x * (DIRECTIONS // 2) + k]
    return pooled


@kernel
def make_maps(
    octaves: PackedOctaves, shape: Array, mean: Array, offsets: Array, span: float
) -> Maps:
    """The maps around `shape`, turned upright and scaled to `span` pixels across the face."""
    turn, shift = pose(shape, mean)
    step = turn * (1 / span)
    inverse = step.conjugate() * (1 / abs(step) ** 2)
    left = right = top = bottom = 0.0
    for i in range(len(shape) + len(offsets)):
        point = (shape[i] - shift) * inverse if i < len(shape) else offsets[i - len(shape)] * span
        left, right = max(min(left, point.real), -span), min(max(right, point.real), span)
        top, bottom = max(min(top, point.imag), -span), min(max(bottom, point.imag), span)
    width = (int(right - left) + 2 * MARGIN + 3) // 4 * 4 + 2
    height = (int(bottom - top) + 2 * MARGIN + 3) // 4 * 4 + 2
    origin = shift + step * complex(left + right - width + 1, top + bottom - height + 1) * 0.5
    face = sample(octaves, step, origin, height, width)
    light = halve(face)
    total = np.float32(0)
    for y in range(light.shape[0]):
        for x in range(light.shape[1]):
            total += light[y, x]
    level = np.float32(total / light.size + DARK)
    for y in range(light.shape[0]):
        for x in range(light.shape[1]):
            light[y, x] /= light[y, x] + level
    # Entry (0, 0) of the pooled map is centred on (3.5, 3.5) of the face, and entries are 2 apart.
    return pool(orientations(face)), light, inverse * 0.5, (origin * inverse + (3.5 + 3.5j)) * -0.5


@kernel
def describe(maps: Maps, point: complex, out: Array) -> None:
    """Fill `out` with the descriptor around a point of the crop: the roots of its shares."""
    pooled, light, turn, shift = maps
    corner = point * turn + shift - complex(CELLS - 1, CELLS - 1)
    last_u = pooled.shape[2] // DIRECTIONS * 2 - 2 * CELLS + 0.999
    last_v = pooled.shape[0] - 2 * CELLS + 0.999
    u = min(corner.real, last_u) if corner.real > 0 else 0.0
    v = min(corner.imag, last_v) if corner.imag > 0 else 0.0
    x, y = int(u), int(v)
    across, down = np.float32(u - x), np.float32(v - y)
    flat, line = pooled.reshape(pooled.size), np.uint64(2 * pooled.shape[2])
    first = (x & 1) * pooled.shape[2] + (x >> 1) * DIRECTIONS
    second = (1 - (x & 1)) * pooled.shape[2] + ((x + 1) >> 1) * DIRECTIONS
    total = np.float32(FLAT)
    for row in range(CELLS):
        start = (y + 2 * row) * 2 * pooled.shape[2]
        a, b, at = np.uint64(start + first), np.uint64(start + second), np.uint64(row * ROW)
        # A length known only at run time, or the compiler unrolls instead of vectorising.
        for k in range(np.uint64(len(out) - FEATURES + ROW)):
            upper = flat[a + k] + across * (flat[b + k] - flat[a + k])
            lower = flat[a + line + k] + across * (flat[b + line + k] - flat[a + line + k])
            out[at + k] = upper + down * (lower - upper)
        for cell in range(CELLS):
            out[GRADIENTS + row * CELLS + cell] = light[y + 2 * row + 2, x + 2 * cell + 2]
    for k in range(GRADIENTS):
        total += out[k]
    gain = np.float32(8) / total
    for k in range(GRADIENTS):
        out[k] = min(np.sqrt(abs(out[k]) * gain), np.float32(1))


@kernel
def observe(
    maps: Maps, shape: Array, mean: Array, anchors: Array, offsets: Array
) -> tuple[Array, Array]:
    """A stage's input: each anchor's descriptor, and how far its landmark is from the mean's."""
    turn, shift = pose(shape, mean)
    inverse = turn.conjugate() * (1 / abs(turn) ** 2)
    descriptors = np.empty((len(anchors), FEATURES), np.float32)
    deformation = np.empty(2 * len(anchors), np.float32)
    for i in range(len(anchors)):
        point = shape[anchors[i]]
        describe(maps, point + turn * offsets[i], descriptors[i])
        away = (point - shift) * inverse - mean[anchors[i]]
        deformation[2 * i], deformation[2 * i + 1] = away.real, away.imag
    return descriptors, deformation


@kernel
def _dense(layer: Any, s: int, inputs: Array, out: Array) -> None:
    """Each row of `inputs`, through its own share of the units of a layer of stage `s`."""
    weights, gains, biases = layer
    units = len(out) // len(inputs)
    for row in range(len(inputs)):
        # Four units at a time, which share their reads of the inputs.
        for four in range(units // 4):
            j = np.uint32(row * units + 4 * four)
            a = b = c = d = np.float32(0)
            for k in range(inputs.shape[1]):
                a += np.float32(weights[s, j, k]) * inputs[row, k]
                b += np.float32(weights[s, j + 1, k]) * inputs[row, k]
                c += np.float32(weights[s, j + 2, k]) * inputs[row, k]
                d += np.float32(weights[s, j + 3, k]) * inputs[row, k]
            out[j], out[j + 1], out[j + 2], out[j + 3] = a, b, c, d
    for k in range(len(out)):
        out[k] = out[k] * gains[s, k] + biases[s, k]


@kernel
def respond(stages: Any, s: int, octaves: PackedOctaves, shape: Array, mean: Array) -> Array:
    """The outputs of stage `s` of a `Stack`, whose layers `network.StageNetwork` describes."""
    count = stages.counts[s]
    anchors, offsets = stages.anchors[s, :count], stages.offsets[s, :count]
    maps = make_maps(octaves, shape, mean, offsets, stages.spans[s])
    descriptors, deformation = observe(maps, shape, mean, anchors, offsets)
    local = np.empty((1, count * (LOCAL + 2)), np.float32)
    joint = np.empty((1, JOINT + 2 * count), np.float32)
    out = np.empty(stages.output[0].shape[1], np.float32)
    _dense(stages.local, s, descriptors, local[0, : count * LOCAL])
    for k in range(count * LOCAL):
        local[0, k] = max(local[0, k], np.float32(0))
    for k in range(2 * count):
        local[0, count * LOCAL + k] = joint[0, JOINT + k] = deformation[k] * DEFORMATION_GAIN
    _dense(stages.joint, s, local, joint[0, :JOINT])
    for k in range(JOINT // 2):
        joint[0, k] = max(joint[0, k], np.float32(0))
    _dense(stages.output, s, joint, out)
    return out


@kernel
def advance(
    stages: Any,
    first: int,
    last: int,
    octaves: PackedOctaves,
    start: Array,
    mean: Array,
    judge: bool,
) -> tuple[Array, Array]:
    """The shape after stages `first` up to, but without, `last`, and the latest outputs.

    With `judge`, those are the outputs of stage `last`. It is one call, so threads seldom wait.
    """
    shape, outputs = start.copy(), np.empty(0, np.float32)
    for s in range(first, last + judge):
        turn = pose(shape, mean)[0] * (1 / stages.spans[s])
        outputs = respond(stages, s, octaves, shape, mean)
        for i in range(len(shape) if s < last else 0):
            shape[i] += turn * complex(outputs[2 * i], outputs[2 * i + 1])
    return shape, outputs
