"""The reading path, its cache, and the registry of views."""

import shutil
from dataclasses import replace

import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from jaxemo.errors import InputError
from jaxemo.vision import pipeline, threads
from jaxemo.vision.extraction import extract, stream
from jaxemo.vision.registry import View, describe_views, register_view, resolve_views
from jaxemo.vision.view import Framing

pytestmark = pytest.mark.usefixtures("own_views", "empty_cache")

MEAN = View("mean", lambda image: image.mean((0, 1)), version="1")
CORNER = View("corner", lambda image: image[0, 0], version="1", framing=Framing(8))


@pytest.fixture(autouse=True)
def cheap_views(own_views):
    register_view(MEAN)
    register_view(CORNER)


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files that have been decoded."""
    names, read_image = [], pipeline.read_image

    def spy(path, **options):
        names.append(path.name)
        return read_image(path, **options)

    monkeypatch.setattr(pipeline, "read_image", spy)
    return names


def test_a_view_of_ones_own_sees_each_image(photos):
    features = extract(photos, "mean")
    assert features.files == [f"{number}.png" for number in range(6)]
    expected = [np.mean(Image.open(photos / name), (0, 1)) / 255 for name in features.files]
    assert_allclose(features.views["mean"], expected, atol=0.003)
    assert features.provenance == {"mean": {"version": "1", "fidelity": "custom"}}


def test_an_image_is_decoded_once_for_all_views_and_never_again(photos, decoded):
    first = extract(photos, "mean,corner")
    assert sorted(decoded) == first.files
    again = extract(photos, "corner,mean")
    assert len(decoded) == 6
    assert list(again.views) == ["corner", "mean"]
    assert_array_equal(again.views["mean"], first.views["mean"])


def test_the_cache_goes_by_content_not_by_name(photos, decoded):
    before = extract(photos, "mean").views["mean"]
    decoded.clear()
    shutil.copy(photos / "1.png", photos / "0.png")
    Image.new("RGB", (4, 4), "white").save(photos / "5.png")
    after = extract(photos, "mean").views["mean"]
    assert decoded == ["5.png"]
    assert_array_equal(after, [before[1], *before[1:5], [1, 1, 1]])


@pytest.mark.parametrize("version", ["2", None])
def test_another_version_is_computed_anew(photos, version):
    before = extract(photos, "mean").views["mean"]
    register_view(replace(MEAN, function=lambda image: -image.mean((0, 1)), version=version))
    assert_allclose(extract(photos, "mean").views["mean"], -before, rtol=1e-6)


def test_a_failed_run_continues_where_it_was(photos, decoded):
    (photos / "4.png").write_bytes(b"damaged")
    with pytest.raises(InputError, match=r"4\.png cannot be read"):
        extract(photos, "mean")
    decoded.clear()
    (photos / "4.png").unlink()
    assert len(extract(photos, "mean").files) == 5
    assert set(decoded) <= {"5.png"}


def test_a_damaged_cache_costs_only_time(photos, empty_cache, decoded, caplog):
    before = extract(photos, "mean").views["mean"]
    (empty_cache / "features.sqlite").write_bytes(b"damaged" * 1000)
    for _ in range(3):
        assert_array_equal(extract(photos, "mean").views["mean"], before)
    assert caplog.text.count("without the cache") == 1
    assert len(decoded) == 3 * 6  # The last run found a sound cache again.


def test_unreadable_images_can_be_skipped_and_are_named(photos, caplog):
    whole = extract(photos, "mean").views["mean"]
    (photos / "2.png").write_bytes(b"")
    (photos / "gone.png").symlink_to(photos / "nowhere")
    features = extract(photos, "mean", skip_unreadable=True)
    assert_array_equal(features.views["mean"], np.delete(whole, 2, axis=0))
    assert "2.png" in caplog.text
    assert "gone.png" in caplog.text
    with pytest.raises(InputError, match="none of the 1 images"):
        extract(photos / "2.png", "mean", skip_unreadable=True)


def test_a_stream_reads_only_a_little_ahead(photos, decoded):
    register_view(replace(CORNER, version=None))
    batches = stream({str(number): photos / "0.png" for number in range(5000)}, "corner")
    names, views = next(batches)
    assert views["corner"].shape == (len(names), 3)
    assert len(decoded) <= len(names) + 4 * threads.WORKERS
    batches.close()


def test_local_views_are_streamed(photos):
    ((_, views),) = stream(photos, "tiny_image_local")
    assert views["tiny_image_local"].shape == (6, 64, 48)
    with pytest.raises(InputError, match="row per patch"):
        extract(photos, "tiny_image_local")


@pytest.mark.parametrize(
    ("function", "message"),
    [(lambda image: image[0], "must give a vector"), (lambda x: jnp.log(0 * x[0, 0]), "0.png")],
)
def test_a_faulty_view_is_named(photos, function, message):
    register_view(View("faulty", function))
    with pytest.raises(InputError, match=f"'faulty'.*{message}"):
        extract(photos, "faulty")


def test_a_model_refuses_a_changed_or_missing_view(photos):
    recorded = extract(photos, "mean").provenance
    assert list(extract(photos, provenance=recorded).views) == ["mean"]
    register_view(replace(MEAN, version="2"))
    with pytest.raises(InputError, match="version 1 of the view 'mean'"):
        extract(photos, provenance=recorded)
    with pytest.raises(InputError, match="register_view"):
        extract(photos, provenance={"lost": recorded["mean"]})


def test_handcrafted_means_every_whole_image_view_without_a_download():
    views = resolve_views("handcrafted")
    assert len(views) == 10
    assert not any(view.needs_download or view.local for view in views)


@pytest.mark.parametrize(
    ("names", "message"),
    [("gsit", "Did you mean 'gist'"), (" , ", "no view was named"), ("gist=a.txt", "no list")],
)
def test_wrong_names(names, message):
    with pytest.raises(InputError, match=message):
        resolve_views(names)


@pytest.mark.parametrize("name", ["gist", "labels", "handcrafted", "a,b", ""])
def test_some_names_cannot_be_registered(name):
    with pytest.raises(InputError, match=repr(name)):
        register_view(replace(MEAN, name=name))


def test_help_says_which_views_are_stand_ins():
    lines = describe_views().splitlines()
    stand_ins = {line.split()[0] for line in lines if "stand-in" in line}
    assert stand_ins >= {"attributes", "anp", "cnn", "geo_map", "geo_colour", "geo_textons"}
    assert not stand_ins & {"gist", "lbp", "siglip2"}
