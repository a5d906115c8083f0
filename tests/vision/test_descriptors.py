"""Values that follow from the definitions, and agreement with NumPy and scikit-image."""

from functools import cache

import jax
import numpy as np
import pytest
import skimage.data
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from skimage.feature import local_binary_pattern

from benchmarks import plain_descriptors as plain
from jaxemo.vision import handcrafted
from jaxemo.vision.descriptors import colourfulness, geometry, glcm, lbp, textons

VIEWS = {view.name: view for view in handcrafted.VIEWS}
SIZES = {
    "gist": 512,
    "elements": 48,
    "principles": 165,
    "tiny_image": 3072,
    "lbp": 1239,
    "lbp_hf": 798,
    "textons": 10752,
    "geo_map": 256,
    "geo_colour": 3920,
    "geo_textons": 2560,
}
Y, X = np.indices((256, 256))


@cache
def compiled(name):
    return jax.jit(VIEWS[name].function)


def describe(name, image):
    return np.asarray(compiled(name)(np.asarray(image, np.float32)))


def flat(*colour):
    return np.broadcast_to(np.array(colour, np.float32), (256, 256, 3))


def grey(plane):
    return np.repeat(plane[..., None], 3, axis=-1)


@pytest.fixture(scope="module")
def photo():
    return np.asarray(Image.fromarray(skimage.data.chelsea()).resize((256, 256))) / 255


@pytest.mark.parametrize("name", SIZES)
def test_flat_images_give_finite_vectors_of_the_published_size(name):
    for colour in ((0, 0, 0), (1, 1, 1), (0.3, 0.5, 0.7)):
        vector = describe(name, flat(*colour))
        assert vector.shape == (SIZES[name],)
        assert np.isfinite(vector).all()


# Relative to the vector's length. A pixel on the edge of a bin may fall either way.
@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("gist", 0.005),
        ("lbp", 0.005),
        ("lbp_hf", 0.005),
        ("textons", 0.01),
        ("geo_map", 1e-4),
        ("geo_colour", 0.005),
        ("geo_textons", 0.01),
    ],
)
def test_agrees_with_the_plain_definition(name, tolerance, photo):
    expected = getattr(plain, name)(photo)
    assert np.linalg.norm(describe(name, photo) - expected) < tolerance * np.linalg.norm(expected)


def test_elements_agree_with_the_plain_definition(photo):
    assert_allclose(describe("elements", photo), plain.elements(photo), atol=3e-4)


def test_principles_agree_with_the_plain_definition(photo):
    found, expected = describe("principles", photo), plain.principles(photo)
    # The correlations of symmetry interpolate on a polar grid, and the plain ones on pixels.
    assert_allclose(found[:24], expected[:24], atol=0.012)
    assert_allclose(found[24:], expected[24:], atol=5e-4)


def test_tiny_image_is_pillows_bicubic_reduction(photo):
    planes = [Image.fromarray(plane) for plane in np.moveaxis(photo, -1, 0).astype(np.float32)]
    reduced = [np.asarray(plane.resize((32, 32), Image.Resampling.BICUBIC)) for plane in planes]
    assert_allclose(describe("tiny_image", photo), np.ravel(np.array(reduced).mT), atol=1e-5)


def test_gist_of_a_flat_image_is_zero():
    assert not describe("gist", flat(0.2, 0.4, 0.9)).any()


def test_gist_finds_the_scale_and_orientation_of_stripes():
    stripes = 0.5 + 0.5 * np.sin(2 * np.pi * X / 6)
    for plane, strongest in ((stripes, (1, 0)), (stripes.T, (1, 4))):
        energy = describe("gist", grey(plane)).reshape(4, 8, 16).mean(-1)
        assert np.unravel_index(energy.argmax(), energy.shape) == strongest


def test_elements_of_pure_red():
    found = describe("elements", flat(1, 0, 0))
    assert_allclose(found[:5], [1, 0.2126, 0.3667, 0.5341, 0.1584], atol=1e-4)
    assert found[9] == pytest.approx(0.7662, abs=1e-4)
    assert_array_equal(found[10:21], np.eye(11)[8])


def test_elements_of_a_checkerboard():
    found = describe("elements", grey((X + Y) % 2))
    assert found[22] == pytest.approx(0.5, abs=1e-4)
    assert_allclose(found[32:36], [1 / 3, 0, 0, 1 / 3], atol=1e-4)
    assert_allclose(found[44:], [49, -1, 0.5, 0.125], atol=1e-4)


@pytest.mark.parametrize("concentration", [0.02, 0.2, 2, 50])
def test_colourfulness_is_the_linear_programmes_optimum(concentration):
    for histogram in np.random.default_rng(0).dirichlet(np.full(64, concentration), 5):
        found = jax.jit(colourfulness.distance_to_uniform)(histogram.astype(np.float32))
        assert found == pytest.approx(plain.distance_to_uniform(histogram), abs=1e-3)


def test_glcm_agrees_with_scikit_image(photo):
    for plane in (photo[..., 0], np.random.default_rng(0).random((256, 256))):
        assert_allclose(jax.jit(glcm.glcm)(plane), plain.glcm(plane), rtol=1e-4, atol=1e-6)


def test_lbp_patterns_are_scikit_images_pixel_for_pixel(photo):
    levels = np.round(255 * photo[..., 1]).astype(np.uint8)
    expected = local_binary_pattern(levels, 8, 1, "nri_uniform")
    found = jax.jit(lbp.patterns)(levels / np.float32(255))
    assert_array_equal(found[1:-1, 1:-1], expected[1:-1, 1:-1])


def test_a_mirrored_image_is_symmetric_about_the_vertical_axis(photo):
    symmetry = describe("principles", np.hstack([photo[:, :128], photo[:, 127::-1]]))[:12]
    assert symmetry[6] == pytest.approx(1, abs=1e-4)
    assert np.delete(symmetry, 6).max() < 0.9


def test_a_ramp_is_harmonious_and_changes_one_way():
    found = describe("principles", grey(X / 255))
    assert_allclose(found[78:80], 1, atol=1e-5)
    total, net, _ = found[140:143]
    assert total == pytest.approx(net) == pytest.approx(1 / 256, rel=1e-3)
    assert not found[143:146].any()


def test_a_flat_image_has_no_movement():
    assert not describe("principles", flat(0.3, 0.5, 0.7))[149:].any()


def test_a_flat_image_has_one_colour_one_pattern_and_one_texton():
    image = flat(0.3, 0.5, 0.7)
    assert_allclose(describe("tiny_image", image), np.repeat([0.3, 0.5, 0.7], 1024), atol=1e-5)
    assert_allclose(describe("lbp", image), np.tile(np.eye(59)[57], 21), atol=1e-6)
    assert np.count_nonzero(describe("textons", image).reshape(21, 512).sum(0)) == 1


def test_whole_image_lbp_hf_ignores_a_quarter_turn(photo):
    turned = np.rot90(photo)
    assert_allclose(describe("lbp_hf", turned)[:38], describe("lbp_hf", photo)[:38], atol=1e-4)
    assert np.abs(describe("lbp", turned) - describe("lbp", photo))[:59].max() > 1e-3


def test_plain_blue_is_sky_above_and_ground_below():
    likeliest = describe("geo_map", flat(0.5, 0.7, 1)).reshape(4, 8, 8).argmax(0)
    assert {geometry.SURFACES[surface] for surface in likeliest[0]} == {"sky"}
    assert {geometry.SURFACES[surface] for surface in likeliest[-1]} == {"ground"}


def test_histograms_by_surface_add_up_to_the_unweighted_one(photo):
    maps = plain.surface_maps(photo)
    colours = describe("geo_colour", photo).reshape(5, -1)
    assert_allclose(maps.mean((1, 2)) @ colours[:4], colours[4], atol=1e-5)

    inner = np.asarray(jax.jit(textons.texton_labels)(photo))[4:-4, 4:-4]
    by_surface = describe("geo_textons", photo).reshape(5, -1)[:4]
    expected = np.bincount(inner.ravel(), minlength=512) / inner.size
    assert_allclose(maps[:, 4:-4, 4:-4].mean((1, 2)) @ by_surface, expected, atol=1e-5)


def test_local_descriptors_have_a_row_per_cell_in_reading_order(photo):
    changed = photo.copy()
    changed[72:88, 168:184] = np.random.default_rng(0).random((16, 16, 3)) < 0.5
    local = [view for view in VIEWS.values() if view.local]
    assert len(local) == 8
    together = jax.jit(lambda image: [view.function(image) for view in local])
    for before, after in zip(together(photo), together(changed), strict=True):
        assert len(before) == 64
        assert np.abs(np.subtract(before, after)).sum(1).argmax() == 2 * 8 + 5
