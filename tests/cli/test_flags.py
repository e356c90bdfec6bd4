"""A mistyped command or flag gets one line."""

import pytest

from asmpipe.cli.main import main


@pytest.mark.parametrize(
    ("words", "line"),
    [
        ("", "asmpipe: name a command: locate, "),
        ("loacte a.jpg", "asmpipe: unknown command loacte. Did you mean locate?"),
        ("--verison", "asmpipe: unknown flag --verison. Did you mean --version?"),
        ("locate a.jpg --ouput=a.csv", "unknown flag --ouput. Did you mean --output?"),
        ("locate a.jpg --zzz", "asmpipe locate: unknown flag --zzz. See --help"),
        ("locate a.jpg --cores x", "'x' is not a positive whole number"),
        ("track a.mp4 --no-smooth", "Did you mean --no-smoothing?"),
        ("convert a.xml --fromat coco", "Did you mean --format?"),
        ("score a b --result r", "Did you mean --results?"),
        ("info a.h5 b.h5", "asmpipe info: did not expect b.h5"),
        ("run . --fold 3", "asmpipe run: unknown flag --fold. Did you mean --folds?"),
        ("run . --core 3", "Did you mean --cores?"),
        ("run . --keep-going --dry-rnu", "unknown flag --dry-rnu. Did you mean --dry-run?"),
        ("run . --retries many", "asmpipe run: argument --retries"),
    ],
)
def test_one_line(words, line, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
    (printed,) = "".join(capsys.readouterr()).splitlines()
    assert line in printed
