"""Reading YAML, with a quick refusal of what PyYAML would misread or never finish."""

from pathlib import Path
from typing import Any

import yaml

from asmpipe.errors import InputError
from asmpipe.io.formats.text import read_text

MAX_CHARACTERS = 1_000_000
MAX_VALUES = 100_000  # with every alias written out
MAX_DEPTH = 30


def read_yaml(path: Path, as_text: bool = False) -> Any:
    """The file's document. With `as_text` every value stays a string, so that 010 is not octal."""
    return parse_yaml(read_text(path), str(path), as_text)


def parse_yaml(text: str, source: str, as_text: bool = False) -> Any:
    """`source` names the text in messages."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{source}: the YAML is longer than {MAX_CHARACTERS:,} characters")
    try:
        loader = (yaml.BaseLoader if as_text else yaml.SafeLoader)(text)
        if (root := loader.get_single_node()) is None:
            return None
        _count_values(root, ())
        return loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{source}, line {line}: {error.problem}") from error
    except RecursionError as error:
        raise InputError(f"{source}: values are nested more than {MAX_DEPTH} deep") from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        # PyYAML lets Python's own errors through for values such as `2020-13-01` or `!!bool x`.
        raise InputError(f"{source}: not valid YAML ({error})") from error


def _count_values(node: yaml.Node, parents: tuple[yaml.Node, ...]) -> int:
    """Count through the aliases, refusing a loop, a repeated key and too much of anything."""
    if node in parents:
        raise _fault("an alias refers to the value that holds it", node)
    if len(parents) > MAX_DEPTH:
        raise _fault(f"values are nested more than {MAX_DEPTH} deep", node)
    children = node.value if isinstance(node, yaml.SequenceNode) else []
    if isinstance(node, yaml.MappingNode):
        children, seen = [child for pair in node.value for child in pair], set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise _fault(f"{key.value} is given twice", key)
            seen.add(key.value)
    count = 1
    for child in children:
        count += _count_values(child, (*parents, node))
        if count > MAX_VALUES:
            raise _fault(f"with its aliases, this holds more than {MAX_VALUES:,} values", node)
    return count


def _fault(problem: str, node: yaml.Node) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
