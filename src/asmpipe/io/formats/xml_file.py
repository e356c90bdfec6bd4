"""Reading and writing XML, with no entities."""

import re
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from asmpipe.errors import InputError
from asmpipe.io.formats.text import number, read_text

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'


def read_xml(path: Path) -> Element:
    text = read_text(path).lstrip()
    if "<!ENTITY" in text:
        raise InputError(f"{path}: XML entities are not read")
    try:
        return fromstring(text)
    except ParseError as error:
        raise InputError(f"{path}: not well-formed XML ({error})") from error


def numbers_of(element: Element, names: str, where: str) -> list[float]:
    """The values of the attributes that `names` lists."""
    return [number(element.get(name, "").strip(), f"{where}, {name}") for name in names.split()]


def is_set(element: Element, flag: str) -> bool:
    value = element.get(flag, "0")
    return value != "0" and value.strip().lower() in ("1", "true")


def tag(name: str, content: str = "", /, **attributes: object) -> str:
    """One element. `content` is markup, and the attributes' values are text."""
    pairs = "".join(f' {key}="{as_text(value)}"' for key, value in attributes.items())
    return f"<{name}{pairs}>{content}</{name}>" if content else f"<{name}{pairs}/>"


def as_text(value: object) -> str:
    if re.search("[\0-\x1f\ud800-\udfff\ufffe\uffff]", text := str(value)):
        raise InputError(f"{text!a} has a character that XML cannot hold")
    return escape(text, quote=False).replace('"', "&quot;")
