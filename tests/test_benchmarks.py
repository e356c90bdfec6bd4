"""The suites are too slow to run here, but they must keep up with the package's names."""

from importlib import import_module

from conftest import REPOSITORY


def test_every_suite_is_listed_and_imports(monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY)
    names = [path.stem for path in REPOSITORY.glob("benchmarks/[a-z]*.py")]
    suites = {name for name in names if hasattr(import_module(f"benchmarks.{name}"), "run")}
    assert suites == set(import_module("benchmarks.__main__").SUITES)
