"""Finding the image that an annotation speaks of, in a time that does not grow with the folder."""

import os
from collections import defaultdict
from pathlib import Path

from asmpipe.datasets.files import Folder
from asmpipe.errors import InputError
from asmpipe.io.formats.text import folded

Parts = tuple[str, ...]


class ImageIndex:
    """Letter case, the direction of slashes and a missing extension make no difference."""

    def __init__(self, folder: Folder) -> None:
        self.root = folder.path
        self.files = set(folder.annotations)
        self.by_text = {str(image): image for image in folder.images}
        self.folders = {self._parts(image.parent) for image in folder.images}
        self.by_path = defaultdict[Parts, list[Path]](list)
        self.by_end = defaultdict[Parts, list[Path]](list)  # under each end of its path
        self.by_folder = defaultdict[Parts, list[Path]](list)  # under (any of its folders, name)
        for image in folder.images:
            folders = self._parts(image.parent)
            for name in (folded(image.stem), folded(image.name)):
                self.by_path[*folders, name].append(image)
                for start in range(len(folders) + 1):
                    self.by_end[*folders[start:], name].append(image)
                for part in set(folders):
                    self.by_folder[part, name].append(image)

    def named_like(self, file: Path) -> Path | None:
        """For a file named after its image: the one beside it, or else in a parallel folder."""
        *folders, name = parts = self._parts(file.with_suffix(""))
        images = self.by_end[name,]
        if self.by_path[parts] or (tuple(folders) in self.folders and len(images) > 1):
            return _only(self.by_path[parts], str(file))
        near = filter(None, (self.by_folder[part, name] for part in folders))
        # An image beside a file of the same kind belongs to that file.
        images = min(near, key=len, default=images[:100])
        images = [image for image in images if image.with_suffix(file.suffix) not in self.files]
        shared = [len(set(self._parts(image.parent)) & set(folders)) for image in images]
        most = max(shared, default=0)
        return _only([i for i, n in zip(images, shared, strict=True) if n == most], str(file))

    def named_in(self, file: Path, name: str, where: str) -> Path | None:
        """For a name in a list: relative to the list or the root, or else a path's unique end."""
        if not self.by_text:
            return None
        if image := self.by_text.get(beside(file, name)):
            return image
        written = Path(name.replace("\\", "/"))
        for base in (file.parent, self.root):
            exact = Path(os.path.normpath(base / written))
            parts = self._parts(exact)
            if images := self.by_path[parts]:
                return exact if exact in images else _only(images, where)
            if len(written.parts) > 1 and parts[:-1] in self.folders:
                return None
        parts = tuple(map(folded, written.parts))
        shorter = (self.by_path[parts[start:]] for start in range(len(parts)))
        return _only(self.by_end[parts] or next(filter(None, shorter), []), where)

    def _parts(self, path: Path) -> Parts:
        """Relative to the root, where the path is under it."""
        depth = len(self.root.parts)
        inside = path.parts[:depth] == self.root.parts
        return tuple(map(folded, path.parts[depth:] if inside else path.parts))


def beside(file: Path, name: str) -> str:
    """The path that a name in a list stands for. As text, which long lists need for speed."""
    folder = os.path.dirname(file)  # noqa: PTH120
    return os.path.normpath(os.path.join(folder, name.replace("\\", "/")))  # noqa: PTH118


def _only(images: list[Path], where: str) -> Path | None:
    if len(images) > 1:
        raise InputError(f"{where}: this fits both {images[0]} and {images[1]}")
    return images[0] if images else None
