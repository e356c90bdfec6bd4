"""The first modes of the shape model."""

import numpy as np
from matplotlib.collections import LineCollection

from asmpipe.evaluation.summary import Summary
from asmpipe.problems import counted
from asmpipe.report.blocks import Section
from asmpipe.report.canvas import WIDTH, Canvas
from asmpipe.report.labels import is_own_data, origin

MODES_SHOWN = 5
SHADES = {0: "#c4c8cf", -3: "#0072b2", 3: "#d55e00"}


def modes_section(summary: Summary) -> Section:
    """Of the first method that has a shape model, which is a paper's wherever one ran."""
    models = [(name, r.shape_model) for name, r in summary.run.methods.items() if r.shape_model]
    if not models:
        return Section("Shape", [])
    (method, model), scheme = models[0], summary.run.dataset.scheme
    names = {0: "mean", -3: "−3 √λ", 3: "+3 √λ"}
    canvas = Canvas(2.2, {names[b]: {"color": shade} for b, shade in SHADES.items()})
    axes = canvas.sheet()
    steps = model.modes[:MODES_SHOWN] * model.deviations[:MODES_SHOWN, None, None]
    centred = model.mean - (model.mean.min(axis=0) + model.mean.max(axis=0)) / 2
    scale = 0.92 / (np.abs(centred) + 3 * np.abs(steps).max(axis=0)).max()
    shares = model.deviations**2 / max((model.deviations**2).sum(), 1e-30)
    lines = [[*c.points, *c.points[: c.closed]] for c in scheme.contours]
    for mode, step in enumerate(steps):
        x = (mode + 0.5) * WIDTH / MODES_SHOWN
        axes.text(x, 2.12, f"Mode {mode + 1}: {shares[mode]:.0%}", ha="center")
        for b, shade in SHADES.items():
            shape = scale * (centred + b * step) + (x, 0.98)
            axes.add_collection(LineCollection([shape[line] for line in lines], color=shade, lw=1))
            axes.plot(*shape.T, ".", color=shade, markersize=2)
    marcel = "" if is_own_data(summary.run) else ", where Marcel's keeps 58 on XM2VTS"
    picture = canvas.picture(
        "shape_modes",
        f"The shape model of {method}",
        f"It keeps {counted(len(model.modes), 'mode')} of variation{marcel}. The largest are"
        " shown at three standard deviations either way, with their shares of the kept variance.",
        origin(summary.run, []),
    )
    return Section("Shape", [picture])
