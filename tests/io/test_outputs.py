import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from jaxemo import InputError
from jaxemo.io import outputs


def write_folder(path, text, kind="model"):
    with outputs.replacing_folder(path, kind) as draft:
        (draft / "first").write_text(text)
        (draft / "second").write_text(text)


def read_folder(path):
    with outputs.reading_folder(path) as folder:
        return {(folder / name).read_text() for name in ("first", "second")}


def test_a_failure_leaves_the_earlier_outputs_and_nothing_else(tmp_path):
    (tmp_path / "p.csv").write_text("old")
    write_folder(tmp_path / "model", "old")
    with pytest.raises(KeyboardInterrupt), outputs.replacing_file(tmp_path / "p.csv") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    with pytest.raises(OSError), outputs.replacing_folder(tmp_path / "model", "model") as draft:
        (draft / "first").write_text("half")
        raise OSError
    assert ((tmp_path / "p.csv").read_text(), read_folder(tmp_path / "model")) == ("old", {"old"})
    assert sorted(os.listdir(tmp_path)) == ["model", "p.csv"]


def test_replacing_a_file_keeps_its_mode_and_follows_links(tmp_path):
    private, link = tmp_path / "private.csv", tmp_path / "link.csv"
    private.touch(0o600)
    link.symlink_to(private)
    with outputs.replacing_file(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("new", 0o600)


def test_what_jaxemo_did_not_make_is_never_replaced(tmp_path, monkeypatch):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "a.jpg").touch()
    write_folder(tmp_path / "index", "old", kind="index")
    for path, message in [
        ("photos", "did not make"),
        ("photos/a.jpg", "did not"),
        ("index", "index"),
    ]:
        with pytest.raises(InputError, match=message):
            write_folder(tmp_path / path, "new")
    with pytest.raises(InputError, match="also an input"):
        outputs.check_file(tmp_path / "photos/../photos/a.jpg", tmp_path / "photos/a.jpg")
    monkeypatch.chdir(tmp_path / "index")
    with pytest.raises(InputError, match="working directory"):
        write_folder(".", "new", kind="index")
    assert read_folder(tmp_path / "index") == {"old"}


def test_what_the_user_added_to_an_output_survives(tmp_path):
    write_folder(tmp_path / "model", "old")
    (tmp_path / "model" / "notes.txt").write_text("mine")
    for text in ("newer", "newest"):
        write_folder(tmp_path / "model", text)
    assert read_folder(tmp_path / "model") == {"newest"}
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("failing_rename", [1, 2])
def test_a_stop_between_the_two_renames_loses_nothing(failing_rename, tmp_path, monkeypatch):
    write_folder(tmp_path / "model", "old")
    renames, rename = [], Path.rename

    def stop(source, target):
        renames.append(source)
        if len(renames) == failing_rename:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", stop)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path / "model", "new")
    assert read_folder(tmp_path / "model") == {"old"}
    write_folder(tmp_path / "model", "newer")
    assert (read_folder(tmp_path / "model"), os.listdir(tmp_path)) == ({"newer"}, ["model"])


def test_racing_writers_and_readers_see_only_whole_folders(tmp_path):
    def write_and_read(number):
        write_folder(tmp_path / "model", str(number))
        return len(read_folder(tmp_path / "model"))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, range(60))) == {1}
    assert os.listdir(tmp_path) == ["model"]


def test_only_old_drafts_are_cleared_away(tmp_path):
    old, recent = (tmp_path / f"{outputs.DRAFT_PREFIX}{name}" for name in ("old", "recent"))
    old.mkdir()
    recent.mkdir()
    os.utime(old, (0, 0))
    write_folder(tmp_path / "model", "new")
    assert (old.exists(), recent.exists()) == (False, True)
