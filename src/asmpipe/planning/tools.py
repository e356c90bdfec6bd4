"""The names and files of outside tools' predictions."""

from collections.abc import Collection, Iterable
from pathlib import Path

from asmpipe.datasets.files import ANNOTATION_SUFFIXES, located, walk
from asmpipe.errors import InputError
from asmpipe.io.formats.yolo_yaml import yaml_files


def name_of(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


def named_tools(sources: Iterable[str | Path], methods: Collection[str] = ()) -> dict[str, Path]:
    tools: dict[str, Path] = {}
    for path in (located(Path(), source) for source in sources):
        if not path.exists():
            raise InputError(f"predictions: there is no file or folder {path}")
        if (name := name_of(path)) in (*tools, *methods, "start shape"):
            raise InputError(f"predictions: two methods would be called {name}. Rename {path}")
        tools[name] = path
    return tools


def files_of(source: Path) -> list[Path]:
    """Those that reading a tool's predictions may open."""
    files = [source]
    if source.is_dir():
        files = [file for file in walk(source, set()) if file.suffix.lower() in ANNOTATION_SUFFIXES]
    return files + yaml_files(files)
