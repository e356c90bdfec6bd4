"""Training a method on a dataset."""

from asmpipe.datasets.faces import Dataset
from asmpipe.features.cache import FeatureCache
from asmpipe.methods.base import Method, Weights
from asmpipe.shapes.head import head_weights


def train_method(method: Method, boxed: Dataset, cache: FeatureCache, seed: int) -> Weights:
    views = cache.views(boxed.faces, boxed.rows("train"))
    shapes = boxed.shapes(views)
    weights = method.train(list(views.values()), shapes, boxed.scheme, seed)
    return {**weights, **head_weights(shapes, boxed.scheme)}
