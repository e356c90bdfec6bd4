"""Config files that users write, and the settings files that jobs read."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from asmpipe.errors import InputError
from asmpipe.io.atomic import write_text
from asmpipe.io.formats.yaml_file import read_yaml
from asmpipe.planning.sources import PACKAGE

# A wheel carries the workflow inside the package. In a checkout it stands beside `src`.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]


def read_config(path: Path) -> dict[str, Any]:
    """As JSON and else as YAML, as Snakemake reads it. But a repeated key is refused."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if repeated := [key for key, count in Counter(k for k, _ in pairs).items() if count > 1]:
            raise InputError(f"{path}: {repeated[0]} is given twice")
        return dict(pairs)

    try:
        config = json.loads(path.read_bytes(), object_pairs_hook=unique)
    except (json.JSONDecodeError, UnicodeError, RecursionError):
        config = read_yaml(path) or {}
    if not isinstance(config, dict):
        raise InputError(f"{path}: not a YAML mapping of settings")
    return config


def settings_file(settings: Mapping[str, Any], sort_keys: bool = True) -> Path:
    """A JSON file that is named for its content, so its name changes just when a setting does."""
    text = json.dumps(settings, sort_keys=sort_keys, indent=1, default=str)
    name = hashlib.sha256(text.encode()).hexdigest()[:16]
    path = Path(".snakemake/asmpipe/settings", f"{name}.json")
    if not path.exists():
        write_text(path, text)
    return path
