"""From a method's config block to its settings and its grid."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from asmpipe.errors import InputError
from asmpipe.methods.base import Method, make_method, make_search, method_class, module_name
from asmpipe.methods.own import allow, import_own
from asmpipe.planning.schema import check, settings_schema
from asmpipe.planning.sources import module_file, own_files

MAX_CELLS = 500  # a job holds every cell's points in memory
RECOMMENDED = ("cascade", "cascade-tuned", "bundled", "lbp-divided", "asm")


@dataclass(frozen=True)
class MethodPlan:
    base: str  # the method whose code runs. A user's own is `name@module`
    settings: Mapping[str, Any]
    search: Mapping[str, Any]  # as in its block, where a list is an axis of the grid
    searches: list[dict[str, Any]]  # the grid's cells
    features: tuple[str, ...]
    parent: Path | None = None  # the model that it starts from

    @property
    def modules(self) -> list[str | Path]:
        """Those that load by name, which no import statement shows, and any parent's file."""
        module = module_name(self.base)
        own = own_files(module) if "@" in self.base else [module]
        features = (f"asmpipe.features.{name}" for name in self.features)
        return [*own, *features, *filter(None, [self.parent])]


def is_automatic(methods: str | list[str]) -> bool:
    return methods in ("all", "recommended")


def method_names(config: Mapping[str, Any], dataset: str) -> list[str]:
    blocks, chosen = config["method_settings"], config["methods"]
    for name, block in blocks.items():
        where, ours = f"config: method_settings.{name}", module_file(module_name(name))
        if "module" in block and ours:
            raise InputError(f"{where}.module: {name} is the name of one of asmpipe's methods")
        if "module" in block and "base" in block:
            raise InputError(f"{where}.module: a variant runs the module of its `base`")
        if not (ours or block.keys() & {"base", "module"}):
            raise InputError(f"{where}: no such method, and no `base` or `module`")
    if is_automatic(chosen):
        offered = blocks if chosen == "all" else RECOMMENDED
        return [name for name in offered if dataset in blocks[name].get("datasets", [dataset])]
    names = [chosen] if isinstance(chosen, str) else chosen
    if unknown := [name for name in names if name not in blocks]:
        raise InputError(f"config: methods: no {unknown[0]!r}. Choose from {', '.join(blocks)}")
    return list(dict.fromkeys(names))


def plan_method(blocks: Mapping[str, Any], name: str) -> MethodPlan:
    where, lineage = f"method_settings.{name}", [name]
    while base := blocks[lineage[0]].get("base"):
        if base not in blocks or base in lineage:
            raise InputError(f"config: {where}.base: {base!r} is not another method's block")
        lineage.insert(0, base)
    settings, search = (
        {key: value for each in lineage for key, value in blocks[each].get(part, {}).items()}
        for part in ("train", "search")
    )
    base = _with_module(lineage[0], blocks[lineage[0]].get("module"))
    kind = method_class(base)
    check(settings, settings_schema(kind.Settings), f"{where}.train")
    check(search, settings_schema(kind.Search, grid=True), f"{where}.search")
    method = make_method(base, settings)
    axes = [values if isinstance(values, list) else [values] for values in search.values()]
    searches = []
    for values in product(*axes):
        searches.append(dict(zip(search, values, strict=True)))
        if len(searches) > MAX_CELLS:
            raise InputError(f"config: {where}.search: the grid has over {MAX_CELLS} cells")
        if problem := method.check(make_search(method, searches[-1])):
            raise InputError(f"config: {where}.search: {problem}")
    return MethodPlan(base, settings, search, searches, method.features)


def _with_module(name: str, module: str | None) -> str:
    if module is None:
        return name
    where = f"config: method_settings.{name}.module"
    allow(module)
    try:
        kind = getattr(import_own(module), "METHOD", None)
    except (ImportError, SyntaxError) as error:
        raise InputError(f"{where}: {error}") from error
    if not (isinstance(kind, type) and issubclass(kind, Method)):
        raise InputError(f"{where}: {module} has no METHOD that is a subclass of Method")
    return f"{name}@{module}"
