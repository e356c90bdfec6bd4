"""The settings under which the papers' methods count towards the papers' claims.

config.yaml ships with the same values. They are repeated here because users edit that file.
"""

from typing import Any

from asmpipe.planning.methods import MethodPlan

_SHARED: dict[str, Any] = {"mirror": False, "poses": 0, "it_max": 20, "q": 0.95, "limit": 3.0}
_SHARED |= {"shrink_window": False, "many_starts": False}
_MARCEL = _SHARED | {"levels": 4, "variance": 0.98, "half_length": 12, "stop": "shape"}
_MARCEL_GRID: dict[str, Any] = {"L": [0, 1, 2, 3], "n_s": [2, 3, 4, 5]}
_LE_VO = _SHARED | {"levels": 3, "variance": 0.975, "half_length": 7, "sigmoid_q": 100.0}
_LE_VO |= {"stop": "still"}
_LE_VO_GRID: dict[str, Any] = {"L": [1, 2], "n_s": [2, 3, 5, 7]}
_NEGATIVES = {"negatives": 1000, "nearest_negative": 2.0, "furthest_negative": 8.0}
_SVM = {"sobel": True, "canny": True, "svm": True, "rank": 31, "c": 2.0, "svm_c": 0.001}
_SVM |= {"shrink_descriptor": False, "shrink_window": True, "n_s": 7}

PAPER_SETTINGS: dict[str, dict[str, Any]] = {
    "asm": _MARCEL_GRID | _MARCEL | {"ridge": 0.01},
    **dict.fromkeys(("elbp", "lbp-profile", "lbp-square", "lbp-divided"), _MARCEL_GRID | _MARCEL),
    "asm-2d": _LE_VO_GRID | _LE_VO | {"rank": 31, "normalise": False},
    "mlp-asm": _LE_VO_GRID | _LE_VO | _NEGATIVES | {"hidden": 8, "penalty": 1.0, "steps": 25},
    "asm-svm": _LE_VO_GRID | _LE_VO | _NEGATIVES | _SVM,
}


def departures(method: MethodPlan) -> dict[str, Any]:
    """Its settings that differ from its paper's. A method with no paper has none."""
    if method.base not in PAPER_SETTINGS:
        return {}
    changed = {}
    for key, value in {**method.settings, **method.search}.items():
        own, published = _choices(value), _choices(PAPER_SETTINGS[method.base].get(key))
        # A model that is only scored has no grid: it holds the cell that its run chose.
        if not (own == published if method.searches else own <= published):
            changed[key] = value
    return changed


def _choices(value: Any) -> set[Any]:
    return set(value) if isinstance(value, list) else {value}
