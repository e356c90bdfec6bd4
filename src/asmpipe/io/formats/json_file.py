"""Reading JSON whose layout a labelling tool decides."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from asmpipe.errors import InputError
from asmpipe.io.formats.text import read_text


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path), object_pairs_hook=_unique)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error})") from error


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("an object has a key twice")
    return fields


def has_keys(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and all(key in value for key in keys)


@contextmanager
def expecting(layout: str, where: object) -> Iterator[None]:
    """Turn a missing key, or a value of the wrong type, into an InputError."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"found no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{where}: not as in {layout} ({cause})") from error
