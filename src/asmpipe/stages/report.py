"""What the report is told about a model of ours, beside its predictions."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from asmpipe.evaluation.fits import FitSets
from asmpipe.evaluation.light_curves import LightFits
from asmpipe.evaluation.results import MethodResult
from asmpipe.model import Model


def method_result(
    model: Model,
    fits: FitSets,
    light: LightFits,
    grid: pd.DataFrame,
    departures: Mapping[str, Any],
    traced: bool,
) -> MethodResult:
    """A model is not `traced` on test faces that it trained on, as it has after folds."""
    return MethodResult(
        fits,
        base=model.method_name.partition("@")[0],
        settings={**model.settings, **model.search},
        departures=departures,
        grid=grid,
        trained_with_shadows=model.method.trains_with_shadows,
        shape_model=model.shape_model,
        trace=(lambda grey, box: model.fit(grey, box, trace=True).trace) if traced else None,
        light=light,
        terms=tuple(model.about.get("terms", ())),
    )
