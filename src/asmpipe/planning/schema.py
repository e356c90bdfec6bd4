"""Checks of the config against JSON schemas, with errors that name the key."""

import json
from contextlib import suppress
from difflib import get_close_matches
from functools import reduce
from operator import getitem
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from jsonschema import Draft202012Validator, ValidationError

from asmpipe.errors import InputError

Schema = dict[str, Any]
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def check(values: dict[str, Any], schema: Schema, where: str = "") -> None:
    """Refuse `values`, found at the key `where`, unless they fit. Mistyped scalars are mended."""
    validator = Draft202012Validator(schema)
    for error in list(validator.iter_errors(values)):
        if error.validator == "type" and error.absolute_path:
            *parents, key = error.absolute_path
            reduce(getitem, parents, values)[key] = _retyped(error)
    problems = sorted({_describe(error, where) for error in validator.iter_errors(values)})
    if problems:
        raise InputError("\n".join(f"config: {problem}" for problem in problems))


def settings_schema(settings: type, grid: bool = False) -> Schema:
    """From a dataclass's annotations. In a `grid`, a setting may also be a list of values."""
    properties = {}
    for name, hint in get_type_hints(settings, include_extras=True).items():
        one = _value_schema(hint)
        several = {"minItems": 1, "uniqueItems": True, "items": one}
        properties[name] = {"if": {"type": "array"}, "then": several, "else": one} if grid else one
    return {"properties": properties, "required": list(properties), "additionalProperties": False}


def _value_schema(hint: Any) -> Schema:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        low, high = arguments[1]
        schema = _value_schema(arguments[0])
        schema.get("items", schema).update(minimum=low, maximum=high)
        return schema
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is tuple:
        return {"type": "array", "minItems": 1, "items": _value_schema(arguments[0])}
    return {"type": _JSON_TYPES[hint]}


def _retyped(error: ValidationError) -> Any:
    """`--config` gives nested numbers as text and `data=2024` as a number. YAML's 1e-3 is text."""
    value: Any = error.instance
    if isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value.lower())
    return str(value) if type(value) is int and "string" in str(error.validator_value) else value


def _describe(error: ValidationError, where: str) -> str:
    key = ".".join(filter(None, [where, *map(str, error.absolute_path)]))
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        known, given = list(error.schema["properties"]), list(map(str, error.instance))  # type: ignore[arg-type]
        unknown = next(name for name in given if name not in known)
        choices = ", ".join(get_close_matches(unknown, known) or known)
        return f"{key}{'.' * bool(key)}{unknown}: unknown key. Did you mean {choices}?"
    if "dependentSchemas" in (route := list(error.schema_path)):
        misplaced = route[route.index("dependentSchemas") + 1]
        return f"{key.removesuffix('kind')}{misplaced}: means nothing to the kind {error.instance}"
    return f"{key}: {error.message}" if key else error.message
