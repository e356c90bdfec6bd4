"""What the workflow and a saved model need of any method."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, NamedTuple, Protocol

from asmpipe.arrays import Array
from asmpipe.errors import InputError
from asmpipe.features.view import View
from asmpipe.methods.own import import_own
from asmpipe.shapes.schemes import Scheme

Weights = Mapping[str, Array]


class Between(NamedTuple):
    """A setting's inclusive range, as in `Annotated[int, Between(0, 3)]`."""

    low: float
    high: float


@dataclass(frozen=True)
class Fit:
    points: Array  # (n, 2), in the image
    iterations: int
    score: float | None = None  # under 0.5, probably no face. Near 1, a good fit of one
    expected_errors: Array | None = None  # (n,), in image pixels
    trace: Sequence[Array] = ()  # on request: the start shape, and the shape after each iteration


class Predictor(Protocol):
    """A trained method. Fitting changes nothing in it, so threads may share it."""

    def fit(self, view: View, searches: Sequence[Any], trace: bool = False) -> list[Fit]:
        """One fit for each of `searches`, which may share their work."""


class Method(ABC):
    """`Settings` and `Search` are frozen dataclasses, filled from the method's config block.

    A change of `Settings` (the block's `train`) retrains. `Search` (its `search`) needs no
    training, so its values are chosen on the evaluation set.
    """

    Settings: ClassVar[type]
    Search: ClassVar[type]
    has_confidence: ClassVar[bool] = False
    follows_roll: ClassVar[bool] = False  # it reads a view's roll. Others get the face set upright
    needs_parent: ClassVar[bool] = False  # a model, whose weights the workflow gives `train_from`
    learns: ClassVar[bool] = True  # or else it is its parent, unchanged

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    @property
    def features(self) -> tuple[str, ...]:
        """The feature images that it asks of a view, which the workflow caches."""
        return ()

    @property
    def trains_with_shadows(self) -> bool:
        return False

    def check(self, search: Any) -> str | None:
        """Why `search` cannot be used with these settings, or None if it can."""
        return None

    @abstractmethod
    def train(self, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int) -> Weights:
        """Learn from (N, n, 2) shapes in image pixels, NaN where a point is hidden.

        The weights include those of a `ShapeModel`.
        """

    def train_from(
        self, start: Weights, views: Sequence[View], shapes: Array, scheme: Scheme, seed: int
    ) -> Weights:
        """`train`, going on from the weights of another model."""
        raise InputError(f"{type(self).__name__} cannot train from another model's weights")

    @abstractmethod
    def predictor(self, weights: Weights, scheme: Scheme) -> Predictor: ...

    def calibrate(
        self,
        weights: Weights,
        search: Any,
        views: Sequence[View],
        shapes: Array,
        scheme: Scheme,
        seed: int,
    ) -> Weights:
        """The weights, with the confidence calibrated on the evaluation set."""
        return weights


def module_name(method: str) -> str:
    return method.partition("@")[2] or f"asmpipe.methods.{method.replace('-', '_')}"


def method_class(method: str) -> type[Method]:
    return (import_own if "@" in method else import_module)(module_name(method)).METHOD


def make_method(method: str, settings: Mapping[str, Any]) -> Method:
    kind = method_class(method)
    return kind(_filled(kind.Settings, settings))


def make_search(method: Method, search: Mapping[str, Any]) -> Any:
    return _filled(method.Search, search)


def _filled(settings_class: type, values: Mapping[str, Any]) -> Any:
    return settings_class(**{k: tuple(v) if isinstance(v, list) else v for k, v in values.items()})
