"""The columns of a predictions CSV: one row a face, with its points last."""

from asmpipe.arrays import Array, Box

LEADING_COLUMNS = ("image", "x", "y", "width", "height", "score")


def prediction_header(size: int) -> list[str]:
    """The box's columns are those of a boxes CSV, so one run's faces can start another's."""
    return [*LEADING_COLUMNS, *numbered_columns(size)]


def numbered_columns(size: int) -> list[str]:
    return [f"{axis}{i}" for i in range(size) for axis in "xy"]


def prediction_row(
    image: str, box: Box | Array, score: float | None, points: Array
) -> list[object]:
    """NaN, as for an image with no face, is an empty cell."""
    numbers = [round(float(value), 3) for value in box]
    return [image, *numbers, score and round(score, 4), *points.round(3).ravel().tolist()]
