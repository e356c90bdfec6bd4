"""From the config to what each dataset's jobs need to know."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from asmpipe.datasets.files import Entry, located
from asmpipe.datasets.inventory import Inventory, take_inventory
from asmpipe.datasets.kinds import KINDS, kind_of
from asmpipe.datasets.kinds.base import Kind
from asmpipe.datasets.kinds.demo import IMAGE_BYTES, IMAGES_A_SUBJECT
from asmpipe.detect.detectors import DETECTORS
from asmpipe.errors import InputError
from asmpipe.features.view import PYRAMID
from asmpipe.model import BUNDLED_MODEL, Model, load_model
from asmpipe.planning.methods import MethodPlan, method_names, plan_method
from asmpipe.planning.papers import departures
from asmpipe.planning.parents import with_parents
from asmpipe.planning.schema import check
from asmpipe.planning.tools import named_tools

# The subjects that one job draws. It names their folders, so it must not follow `shard_size`.
DEMO_BATCH = 8
PATH_KEYS = ("root", "darkened", "annotations", "scheme", "model")  # of a dataset's entry


@dataclass(frozen=True)
class DatasetPlan:
    name: str
    entry: Mapping[str, Any]  # what the reader and the protocol need of its config block
    source: Path  # the folder of its images
    inventory: Inventory
    shards: int
    start: str
    detector: str
    methods: Mapping[str, MethodPlan]
    scored_model: Path | None  # set where the dataset trains nothing
    tools: Mapping[str, Path]  # outside ones, with their predictions
    seed: int  # of its training
    seeds: int
    folds: int | None
    split_file: Path | None
    fold: int | None = None  # which a repeat tests
    repeat_of: str | None = None  # the dataset whose faces, detections and cache it shares

    @property
    def testers(self) -> list["DatasetPlan"]:
        """The runs whose models are tested: one for each seed and fold.

        Without folds, the first is the dataset's own run. The others are its repeats.
        """
        return [
            replace(
                self,
                name=f"{self.name}/work/repeats/seed-{n}" + f"-fold-{fold}" * bool(fold),
                seed=(self.seed + n) % 2**32,
                fold=fold,
                repeat_of=self.name,
            )
            if n or fold
            else self
            for n in range(self.seeds)
            for fold in (range(1, self.folds + 1) if self.folds else [None])
        ]

    def split_settings(self, config: Mapping[str, Any]) -> dict[str, Any]:
        own = {key: getattr(self, key) for key in ("entry", "folds", "fold", "split_file")}
        return own | {"seed": config["seed"], "is_repeat": bool(self.repeat_of)}

    @property
    def kind(self) -> Kind:
        return kind_of(self.entry)

    @property
    def batches(self) -> int:
        """The jobs that draw the faces: none for a real dataset."""
        return math.ceil(self.entry.get("subjects", 0) / DEMO_BATCH)

    @property
    def features(self) -> list[str]:
        """The feature images to cache, and the pyramid that they are made from."""
        wanted = {feature for method in self.methods.values() for feature in method.features}
        return sorted(wanted | {PYRAMID}) if wanted else []

    def shard(self, index: str) -> list[int]:
        return [int(index), self.shards]

    def ingest_settings(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """The results may lie inside a user's folder, and the demo's faces lie inside them."""
        data, results = (str(located(Path(), config[key])) for key in ("data", "results"))
        if self.kind.generated:
            return {"entry": self.entry, "data": results, "ignore": []}
        return {"entry": self.entry, "data": data, "ignore": [config["results"]]}

    @property
    def public_data(self) -> str | None:
        """The published dataset whose terms its models inherit."""
        return self.kind.name if self.kind.published and not self.kind.generated else None

    def training_record(self) -> dict[str, Any]:
        """What a model says of where it came from."""
        generated = self.kind.generated
        return {
            "dataset": self.name,
            "generated": generated,
            "start": self.start,
            "seed": self.seed,
        }

    def report_record(self, config: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that reach this dataset, so that no other's edit reruns its report."""
        blocks = {
            name: {"base": plan.base, "train": plan.settings, "search": plan.search}
            for name, plan in self.methods.items()
        }
        used = {key: config[key] for key in ("seed", "min_face", "report")}
        used |= {"start": self.start, "detector": self.detector}
        used |= {"folds": self.folds, "seeds": self.seeds}
        # Reports get shared, and an absolute path names its user and their folders.
        paths = {key: Path(self.entry[key]) for key in PATH_KEYS if self.entry.get(key)}
        names = {key: path.name for key, path in paths.items() if path.is_absolute()}
        return {
            "name": self.name,
            "kind": self.entry["kind"],
            "start": self.start,
            "detector": self.detector,
            "shards": self.shards,
            "methods": list(self.methods),
            "predictions": self.tools,
            "departures": {name: departures(plan) for name, plan in self.methods.items()},
            "config": used | {"dataset": {**self.entry, **names}, "method_settings": blocks},
        }


def plan_datasets(config: dict[str, Any], schema: Path) -> dict[str, DatasetPlan]:
    """Check the config and that the data is there, before any job starts."""
    check(config, _config_schema(schema))
    training = config["detector_training"]
    if training["false_certain"] > training["false_proposals"]:
        raise InputError("config: detector_training.false_certain: is above false_proposals")
    # A shell leaves the ~ of `results=~/runs` to the program.
    config["results"] = str(Path(config["results"]).expanduser())
    names = [config["dataset"]] if isinstance(config["dataset"], str) else config["dataset"]
    return {name: _plan_dataset(config, name) for name in names}


def _config_schema(path: Path) -> dict[str, Any]:
    """The file's schema, completed with what the kinds of dataset and the detectors declare."""
    schema = yaml.load(path.read_bytes(), yaml.CSafeLoader)
    schema["$defs"]["detector"] = {"enum": [*DETECTORS, None]}

    def of_kinds(kinds: Iterable[Kind]) -> dict[str, Any]:
        return {"properties": {"kind": {"enum": [kind.name for kind in kinds]}}}

    dataset, kinds = schema["$defs"]["dataset"], KINDS.values()
    dataset["properties"] |= of_kinds(kinds)["properties"]
    dataset["if"] = of_kinds(kind for kind in kinds if kind.generated)
    dataset["dependentSchemas"] = {
        key: of_kinds(other for other in kinds if key in other.options)
        for kind in kinds
        for key in kind.options
    }
    return schema


def _plan_dataset(config: Mapping[str, Any], name: str) -> DatasetPlan:
    if name not in config["datasets"]:
        known = ", ".join(config["datasets"])
        raise InputError(f"config: dataset: no {name!r} under `datasets`. Choose from {known}")
    entry, folder = dict(config["datasets"][name]), located(Path(), config["results"]) / name
    own = {key: entry.pop(key, None) for key in ("start", "detector", "predictions", "split_file")}
    if kind_of(entry).generated:
        # Named for the size, so that faces left by another size are not read.
        entry["root"] = f"{name}/faces/{entry['subjects']}-subjects"
    source, inventory = _source_and_inventory(config, name, entry)
    start = config["start"] or own["start"] or ("given" if inventory.has_boxes else "detected")
    if start == "given" and not inventory.has_boxes:
        raise InputError(f"config: start: `given` needs a boxes.csv, and dataset {name} has none")
    detector, scored_model = config["detector"] or own["detector"], None
    if kind_of(entry).only_scores(entry):
        scored_model = Path(entry.get("model") or BUNDLED_MODEL).expanduser()
        model = _load_to_score(scored_model, start, folder)
        detector = detector or model.detector
        settings, search = (model.header()[part] for part in ("settings", "search"))
        scored = MethodPlan(model.method_name, settings, search, [], model.method.features)
        methods = {model.name: scored}
    else:
        blocks = config["method_settings"]
        methods = {method: plan_method(blocks, method) for method in method_names(config, name)}
        methods = with_parents(methods, config, name, entry, inventory)
    predictions = config["predictions"] or own["predictions"] or []
    plan = DatasetPlan(
        name=name,
        entry=entry,
        source=source,
        inventory=inventory,
        shards=math.ceil(inventory.images / config["shard_size"]),
        start=start,
        detector=detector or DETECTORS[0],
        methods=methods,
        scored_model=scored_model,
        tools=named_tools([predictions] if isinstance(predictions, str) else predictions, methods),
        seed=config["seed"],
        # A model that is only scored meets every face, once.
        seeds=1 if scored_model else config["seeds"],
        folds=None if scored_model else config["folds"],
        split_file=located(Path(), own["split_file"]) if own["split_file"] else None,
    )
    _check_split_file(plan, folder)
    return plan


def _source_and_inventory(
    config: Mapping[str, Any], name: str, entry: Entry
) -> tuple[Path, Inventory]:
    data, results = (located(Path(), config[key]) for key in ("data", "results"))
    if kind_of(entry).generated:
        images = entry["subjects"] * IMAGES_A_SUBJECT
        return results / entry["root"], Inventory("", images, images * IMAGE_BYTES, has_boxes=False)
    source = located(data, entry["root"])
    if source.resolve().is_relative_to((results / name).resolve()):
        raise InputError(
            f"config: results: dataset {name} lies in {results / name}, whose files the run "
            "would replace. Choose another folder for the results"
        )
    return source, take_inventory(name, entry, data, [results])


def _load_to_score(path: Path, start: str, folder: Path) -> Model:
    """`folder` holds the dataset's results, and has its name."""
    if path.resolve().is_relative_to(folder.resolve()):
        raise InputError(
            f"config: datasets.{folder.name}.model: the run may replace {path}. Give a copy"
        )
    model = load_model(path)
    if start == "detected" and model.detector is None and not model.takes_whole_image:
        raise InputError(
            f"dataset {folder.name}: {path} needs boxes, since no detector found its training "
            "objects. Add a boxes.csv, and leave `start` at `given`"
        )
    return model


def _check_split_file(plan: DatasetPlan, folder: Path) -> None:
    if plan.split_file is None:
        return
    where = f"config: datasets.{plan.name}.split_file"
    if plan.folds or plan.scored_model:
        other = "`folds`" if plan.folds else "a model that is only scored"
        raise InputError(f"{where}: cannot go with {other}")
    if not plan.split_file.is_file():
        raise InputError(f"{where}: there is no file {plan.split_file}")
    if plan.split_file.resolve() == (folder / "splits.csv").resolve():
        raise InputError(f"{where}: the run replaces it. Give a copy")
