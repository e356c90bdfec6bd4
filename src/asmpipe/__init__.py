"""Train and judge facial landmark models under bad light."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from asmpipe.errors import InputError

if TYPE_CHECKING:
    from asmpipe.located import align
    from asmpipe.model import load_model

__all__ = ["InputError", "align", "load_model"]
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # On demand, or every workflow job would import, and so depend on, the model code.
    if module := {"align": "located", "load_model": "model"}.get(name):
        return getattr(import_module(f"asmpipe.{module}"), name)
    raise AttributeError(f"module 'asmpipe' has no attribute {name!r}")
