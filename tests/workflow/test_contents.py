"""Data and weights are compared by content."""

import shutil

import numpy as np
from data.sketches import imm58, write_faces

from asmpipe.datasets.inventory import take_inventory
from asmpipe.planning.contents import content_fingerprint
from asmpipe.stages.kept import kept_or_trained


def test_only_names_and_bytes_change_a_datasets_fingerprint(tmp_path, monkeypatch):
    def fingerprint(root):
        return content_fingerprint(take_inventory("", {"kind": "folder", "root": root}, tmp_path))

    monkeypatch.chdir(tmp_path)
    write_faces(tmp_path / "one", ["a.png", "b.png"], imm58())
    copy = shutil.copytree(tmp_path / "one", tmp_path / "two", copy_function=shutil.copyfile)
    assert fingerprint("two") == fingerprint("one")
    (copy / "a.pts").write_text((copy / "a.pts").read_text() + "\n")
    assert fingerprint("two") != fingerprint("one")


def test_weights_are_kept_only_for_the_same_causes(tmp_path):
    def weights(causes, value):
        return kept_or_trained(tmp_path / "kept.h5", causes, lambda: {"w": np.array([value])})["w"]

    assert [weights(["a"], 1), weights(["a"], 2), weights(["b"], 3)] == [1, 1, 3]
