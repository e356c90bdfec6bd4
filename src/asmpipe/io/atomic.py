"""Files that are whole or absent."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch name whose content becomes that of `path` only if the block succeeds.

    A file that is already there keeps its permissions, its owner and the links to it.
    """
    path = link_target(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Shortened, because the file's own name may already be as long as a name can be.
    name = os.fsencode(path.name)[:230].decode(errors="ignore")
    scratch = path.with_name(f".{name}.{os.urandom(6).hex()}.part")
    try:
        if old := path.stat() if os.path.lexists(path) else None:
            scratch.touch(0o600)
            with suppress(PermissionError):
                os.chown(scratch, -1, old.st_gid)
                os.chown(scratch, old.st_uid, -1)  # only root may
            shutil.copystat(path, scratch)
        yield scratch
        if old and old.st_nlink > 1:
            shutil.copyfile(scratch, path)  # a rename would leave its other names the old content
        else:
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def link_target(path: Path) -> Path:
    """The file that `path` links to, or else `path`. It is quicker than `real_path`."""
    return real_path(path) if path.is_symlink() else path


def real_path(path: Path) -> Path:
    """As `Path.resolve`, which raises RuntimeError for a link to itself before Python 3.13."""
    return Path(os.path.realpath(path))
