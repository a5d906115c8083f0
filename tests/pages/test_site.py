import shutil
from dataclasses import replace

import pytest
from PIL import Image

import jaxemo
from jaxemo.errors import InputError
from jaxemo.pages import site, thumbnails


def test_thumbnails_are_upright_and_carry_no_metadata(report):
    paths = list((report.parent / "thumbnails").iterdir())
    assert len(paths) == 59
    for path in paths:
        with Image.open(path) as image:
            assert image.size == (48, 64)
            assert [name for name, _ in image.applist] == ["APP0"]
        assert b"Secret" not in path.read_bytes()


def test_no_file_names_a_folder_of_this_machine_or_a_server(report):
    for path in report.parent.rglob("*.*"):
        for leak in (b"private-folder", b"pytest-", b"http:", b"https:"):
            assert leak not in path.read_bytes(), path


def test_a_second_report_encodes_only_new_images_and_drops_old_ones(posts, tmp_path, monkeypatch):
    images = shutil.copytree(posts.image_folder, tmp_path / "images")
    index = replace(posts, image_folder=images, training_folder=images)
    jaxemo.report(index, tmp_path / "report")
    Image.new("RGB", (2000, 1000)).save(images / "7.jpg")
    encoded, encode = [], thumbnails.encode
    monkeypatch.setattr(thumbnails, "encode", lambda path: encoded.append(path) or encode(path))
    jaxemo.report(index, tmp_path / "report")
    assert encoded == [images / "7.jpg"]
    assert len(list((tmp_path / "report" / "thumbnails").iterdir())) == 59


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_text("x")])
def test_a_lost_image_stops_the_report_unless_skipped(posts, tmp_path, caplog, harm):
    images = shutil.copytree(posts.image_folder, tmp_path / "images")
    harm(images / "7.jpg")
    with pytest.raises(InputError, match=r"7\.jpg cannot be read.*--skip-unreadable"):
        jaxemo.report(posts, tmp_path / "report", images=images)
    assert not (tmp_path / "report").exists()
    assert jaxemo.report(posts, tmp_path / "report", images=images, skip_unreadable=True).is_file()
    assert "7.jpg" in caplog.text


def test_lost_training_images_leave_their_votes(posts, tmp_path, caplog):
    jaxemo.report(replace(posts, training_folder=tmp_path / "gone"), tmp_path / "report")
    assert "training images" in caplog.text
    assert "[0.9,0.1,0.0]" in (tmp_path / "report" / "explanations" / "0.js").read_text()


def test_a_folder_of_the_users_is_never_replaced(posts):
    with pytest.raises(InputError, match="jaxemo did not make it"):
        jaxemo.report(posts, posts.image_folder)


def test_too_many_entries_are_refused(posts, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "MAX_ENTRIES", 59)
    with pytest.raises(InputError, match="up to 59 entries"):
        jaxemo.report(posts, tmp_path / "report")
