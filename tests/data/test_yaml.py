import pytest
import yaml

from asmpipe.errors import InputError
from asmpipe.io.formats.yaml_file import parse_yaml, read_yaml


def doubling(value):
    """Each level holds the one before twice: 2 ** 60 values in all."""
    levels = (f"a{n + 1}: &a{n + 1} {value.replace('@', f'*a{n}')}" for n in range(60))
    return "\n".join(["a0: &a0 {k: v}", *levels])


@pytest.mark.parametrize("text", ["", "a: &x {b: 010, c: [no]}\nd: {<<: *x, b: 2}\ne: *x"])
def test_ordinary_yaml_reads_as_pyyaml_reads_it(text, tmp_path):
    (path := tmp_path / "a.yaml").write_text(text)
    assert read_yaml(path) == yaml.safe_load(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("report: {show_faces: false}\nseed: 1\n'report': {}", "line 3: report is given twice"),
        ("a:\n  - b: 1\n    b: 2", "line 3: b is given twice"),
        ("a: &x [1, *x]", "line 1: an alias refers to the value that holds it"),
        (doubling("[@, @]"), "more than 100,000 values"),
        (doubling("{<<: [@, @]}"), "more than 100,000 values"),
        ("[" * 40 + "]" * 40, "nested more than 30 deep"),
        ("[" * 5000, "nested more than 30 deep"),
        ("a: 2020-13-01", "not valid YAML"),
        ("a: !!python/name:os.getcwd", "line 1: could not determine a constructor"),
        ("#" * 1_000_001, "longer than"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=f"^mine.*{message}"):
        parse_yaml(text, "mine")
