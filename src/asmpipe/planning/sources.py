"""The source files that a job runs. Rules track their content, so an edit reruns just those."""

import ast
import hashlib
import sys
from functools import cache
from itertools import takewhile
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


@cache
def checksums(*sources: str | Path) -> str:
    """A line for each file behind these sources: modules by name, and other files by path.

    Snakemake reads an input only once it is newer than the output, and only up to 1 MB. As a
    param, this also shows a file that was put back from a backup, and large weights.
    """
    files = [source for source in sources if isinstance(source, Path)]
    modules = [source for source in sources if isinstance(source, str)]
    modules += [module for file in files if file.suffix == ".py" for module in _imports(file)]
    return "\n".join(map(_checksum, _source_files(modules) + files))


@cache
def bundled_files(module: str) -> list[Path]:
    """The files in `bundled/` that the module, or one that it imports, names in its source."""
    source = b"".join(file.read_bytes() for file in _source_files([module]))
    return [file for file in sorted(PACKAGE.glob("bundled/*")) if file.name.encode() in source]


@cache
def own_files(module: str) -> list[Path]:
    """The files of a user's imported module, and of those that it imports from the same place.

    Among installed packages, only its own package counts.
    """
    file = Path(str(sys.modules[module].__file__))
    root = file.parents[module.count(".") + (file.stem == "__init__")]
    package = module.partition(".")[0] if root.name.endswith("-packages") else None
    return _source_files([module], root, package)


@cache
def _checksum(file: Path) -> str:
    name = file.relative_to(PACKAGE) if file.is_relative_to(PACKAGE) else file.name
    return f"{hashlib.sha256(file.read_bytes()).hexdigest()[:12]} {name}"


def _source_files(
    modules: list[str], root: Path = PACKAGE.parent, package: str | None = "asmpipe"
) -> list[Path]:
    """The files of these modules, and of all that they import from `package`, or else `root`."""
    files: set[Path] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if (file := module_file(module, root, package)) and file not in files:
            files.add(file)
            waiting += [module.rpartition(".")[0], *_imports(file)]
    return sorted(files)


@cache
def module_file(
    module: str, root: Path = PACKAGE.parent, package: str | None = "asmpipe"
) -> Path | None:
    """None for another package's module, or a name that is no module."""
    parts = module.split(".")
    if not module or parts[0] != (package or parts[0]):
        return None
    path = root.joinpath(*parts)
    files = (path / "__init__.py", path.with_name(f"{path.name}.py"))
    return next(filter(Path.is_file, files), None)


@cache
def _imports(file: Path) -> list[str]:
    names: list[str] = []
    waiting: list[ast.AST] = list(ast.parse(file.read_bytes(), file).body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            packages = takewhile(lambda folder: (folder / "__init__.py").exists(), file.parents)
            here = file.parts[-1 - len(list(packages)) :] if node.level else ()
            parent = ".".join([*here[: -node.level], *filter(None, [node.module])])
            names += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
        elif not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
            waiting += [n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr)]
    return names
