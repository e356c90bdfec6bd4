import pytest

from asmpipe.io.atomic import atomic, write_text


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(tmp_path / "a", "old")
    with pytest.raises(ZeroDivisionError), atomic(tmp_path / "a") as scratch:
        scratch.write_text("new") / 0
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_private_file_is_private_while_it_is_written(tmp_path):
    (tmp_path / "a").touch(0o600)
    with atomic(tmp_path / "a") as scratch:
        scratch.write_text("new")
        assert scratch.stat().st_mode & 0o777 == 0o600


def test_a_link_to_nothing_gets_its_file_and_a_link_to_itself_an_error(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "target").read_text() == "new"
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(OSError, match="symbolic links"):
        write_text(tmp_path / "loop", "new")
