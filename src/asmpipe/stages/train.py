"""Training a method on a dataset."""

from asmpipe.datasets.faces import Dataset
from asmpipe.features.cache import FeatureCache
from asmpipe.methods.base import Method, Weights


def train_method(method: Method, boxed: Dataset, cache: FeatureCache, seed: int) -> Weights:
    views = cache.views(boxed.faces, boxed.rows("train"))
    return method.train(list(views.values()), boxed.shapes(views), boxed.scheme, seed)
