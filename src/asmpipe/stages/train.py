"""Training a method on a dataset."""

from asmpipe.datasets.faces import Dataset
from asmpipe.features.cache import FeatureCache
from asmpipe.methods.base import Method, Weights
from asmpipe.model import Model
from asmpipe.shapes.head import head_weights
from asmpipe.stages.provenance import SEEN, seen_images


def train_method(
    method: Method, boxed: Dataset, cache: FeatureCache, seed: int, parent: Model | None = None
) -> Weights:
    views = cache.views(boxed.faces, boxed.rows("train"))
    examples = list(views.values()), boxed.shapes(views), boxed.scheme, seed
    weights = method.train_from(parent.weights, *examples) if parent else method.train(*examples)
    if not method.learns:
        return weights
    return {**weights, **head_weights(examples[1], boxed.scheme), SEEN: seen_images(boxed, parent)}
