"""Trains `cascade` on each of a run's training faces ten times over, to be measured for memory."""

import sys
from pathlib import Path

from asmpipe.features.cache import FeatureCache
from benchmarks.bench import dataset_of, model_of

if __name__ == "__main__":
    dataset, model = dataset_of(Path(sys.argv[1])), model_of(Path(sys.argv[1]), "cascade")
    views = FeatureCache([]).views(dataset.faces, dataset.rows("train"))
    model.method.train([*views.values()] * 10, dataset.shapes([*views] * 10), dataset.scheme, 0)
