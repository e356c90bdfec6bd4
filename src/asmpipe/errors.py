"""The one error that users are meant to see."""


class InputError(ValueError):
    """A file, setting or argument cannot be used. The message names it and the cause."""


def cause_of(error: Exception) -> str:
    """Why a library failed, in words for an InputError's message."""
    if isinstance(error, MemoryError):
        return "out of memory"
    return getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
