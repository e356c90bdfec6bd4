"""The source files that a job runs. Rules list them as inputs, so an edit reruns just those."""

import ast
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def source_files(*modules: str) -> list[str]:
    """The files of these modules, and of all that they import from the package."""
    files: set[Path] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if (file := module_file(module)) and file not in files:
            files.add(file)
            waiting += [module.rpartition(".")[0], *_imports(file)]
    return sorted(map(str, files))


@cache
def module_file(module: str) -> Path | None:
    """None for another package's module, or a name that is no module."""
    package, *parts = module.split(".")
    path = PACKAGE.joinpath(*parts)
    files = (path / "__init__.py", path.with_name(f"{path.name}.py"))
    return next((file for file in files if package == "asmpipe" and file.is_file()), None)


@cache
def _imports(file: Path) -> list[str]:
    names: list[str] = []
    waiting: list[ast.AST] = list(ast.parse(file.read_bytes(), file).body)
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            here = ("asmpipe", *file.relative_to(PACKAGE).parts)
            parent = ".".join([*here[: -node.level], *filter(None, [node.module])])
            names += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
        elif not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
            waiting += [n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr)]
    return names
