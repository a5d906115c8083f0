"""Images as people have them give the same pixels as their plain RGB form."""

import io
import os
import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms, ImageOps

from jaxemo.errors import InputError
from jaxemo.io.images import UnreadableImageError, find_images, read_image
from jaxemo.io.outputs import replacing_folder
from jaxemo.vision.squares import square
from jaxemo.vision.view import CENTRE, WHOLE


def smooth(width=64, height=48):
    blobs = Image.fromarray(np.random.default_rng(0).integers(30, 226, (3, 4, 3), np.uint8))
    return blobs.resize((width, height), Image.Resampling.BICUBIC)


@pytest.fixture
def through(tmp_path):
    """The pixels that are read after saving an image under this name."""

    def save_and_read(image, name, **options):
        image.save(tmp_path / name, **options)
        return np.asarray(read_image(tmp_path / name)).astype(int)

    return save_and_read


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags.tobytes()


@pytest.mark.parametrize("name", ["a.png", "a.tiff", "a.bmp", "a.webp", "a.ppm", "a.jp2"])
def test_lossless_formats_are_exact(through, name):
    assert_array_equal(through(smooth(), name, lossless=True), smooth())


@pytest.mark.parametrize("name", ["a.jpg", "a.heic", "a.avif"])
def test_lossy_formats_are_close(through, name):
    assert np.abs(through(smooth(), name, quality=95) - smooth()).mean() < 3


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tiff", "a.heic", "a.avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_is_undone_once(through, name, orientation):
    tagged = smooth()
    tagged.info["exif"] = exif(orientation)
    upright = np.asarray(ImageOps.exif_transpose(tagged))
    found = through(smooth(), name, exif=exif(orientation), quality=95)
    assert found.shape == upright.shape
    assert np.abs(found - upright).mean() < 3


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("damage", [b"Exif\0\0garbage", exif(6)[:18], exif(0), exif(99)])
def test_broken_exif_leaves_the_pixels_as_stored(through, damage):
    assert_array_equal(through(smooth(), "a.jpg", exif=damage), through(smooth(), "b.jpg"))


@pytest.mark.parametrize("name", ["a.jpg", "a.tiff"])
def test_cmyk(through, name):
    assert np.abs(through(smooth().convert("CMYK"), name, quality=100) - smooth()).mean() < 1


@pytest.mark.parametrize(
    ("name", "dtype", "white"),
    [
        ("a.png", "<u2", 65535),
        ("a.tiff", "<u2", 65535),
        ("a.tiff", ">u2", 65535),
        ("a.pgm", "<u2", 65535),
        ("a.tiff", "<f4", 1),
    ],
)
def test_deep_grey_is_scaled_not_clipped(through, name, dtype, white):
    grey = smooth().convert("L")
    deep = Image.fromarray((np.asarray(grey, float) * white / 255).astype(dtype))
    assert_array_equal(through(deep, name), grey.convert("RGB"))


@pytest.mark.parametrize("mode", ["P", "L", "1"])
def test_palettes_and_greys(through, mode):
    image = smooth().convert(mode)
    assert_array_equal(through(image, "a.png"), image.convert("RGB"))


@pytest.mark.parametrize(("mode", "name"), [("RGB", "a.png"), ("L", "a.png"), ("RGB", "a.tiff")])
def test_transparency_lies_over_white(through, mode, name):
    image, alpha = smooth().convert(mode), np.tile(np.linspace(0, 255, 64, dtype=np.uint8), (48, 1))
    opacity = alpha[..., None] / 255
    expected = opacity * image.convert("RGB") + (1 - opacity) * 255
    image.putalpha(Image.fromarray(alpha))
    assert_allclose(through(image, name), expected, atol=1)


@pytest.mark.parametrize("name", ["a.png", "a.gif"])
def test_a_transparent_palette_entry_is_white(through, name):
    image = smooth().quantize(8)
    expected = np.where(np.asarray(image)[..., None] == 3, 255, image.convert("RGB"))
    assert_array_equal(through(image, name, transparency=3), expected)


def swapped_profile():
    """sRGB with its red and blue primaries exchanged."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


@pytest.mark.parametrize("name", ["a.png", "a.tiff", "a.webp", "a.jpg", "a.heic"])
def test_a_colour_profile_is_applied(through, name):
    stored = Image.merge("RGB", smooth().split()[::-1])
    found = through(stored, name, icc_profile=swapped_profile(), quality=95)
    assert np.abs(found - smooth()).mean() < 3


def test_a_broken_or_unfitting_profile_is_ignored(through):
    assert_array_equal(through(smooth(), "a.png", icc_profile=b"nonsense"), smooth())
    grey = smooth().convert("L")
    assert_array_equal(through(grey, "b.png", icc_profile=swapped_profile()), grey.convert("RGB"))


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp", "a.tiff"])
def test_an_animation_gives_its_first_frame(through, name):
    first = smooth().quantize(16).convert("RGB")
    options = {"save_all": True, "append_images": [ImageOps.invert(first)], "lossless": True}
    assert_array_equal(through(first, name, **options), first)


def test_the_content_decides_the_format(through):
    assert_array_equal(through(smooth(), "a.JPG", format="PNG"), smooth())


@pytest.mark.parametrize("size", [(1, 1), (1, 500), (500, 1), (1, 100_000)])
@pytest.mark.parametrize("framing", [WHOLE, CENTRE])
def test_slivers_fill_the_square(tmp_path, size, framing):
    Image.new("RGB", size, (10, 200, 30)).save(tmp_path / "a.png")
    pixels = square(read_image(tmp_path / "a.png", min_side=720), framing)
    assert_array_equal(pixels, np.broadcast_to([10, 200, 30], (256, 256, 3)))


@pytest.mark.parametrize("name", ["a.jpg", "a.bmp"])
@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
def test_reduced_decoding_frames_the_same_picture(tmp_path, name, orientation):
    smooth(1203, 1101).save(tmp_path / name, exif=exif(orientation), quality=95)
    reduced, whole = read_image(tmp_path / name, min_side=270), read_image(tmp_path / name)
    assert min(reduced.size) == 276
    assert np.abs(square(reduced, CENTRE).astype(int) - square(whole, CENTRE)).mean() < 0.6


def test_a_hundred_megapixels_are_decoded_small(tmp_path):
    Image.new("L", (12_000, 8_400), 90).save(tmp_path / "a.jpg")
    image = read_image(tmp_path / "a.jpg", min_side=720)
    assert image.size == (1500, 1050)
    assert image.getextrema() == ((90, 90),) * 3


@pytest.mark.parametrize("side", [16_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    stream = io.BytesIO()
    smooth().save(stream, "PNG")
    content = stream.getvalue()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    checked = header + struct.pack(">I", zlib.crc32(header))
    (tmp_path / "a.png").write_bytes(content[:12] + checked + content[33:])
    with pytest.raises(UnreadableImageError, match=r"a\.png.*limit of 250 megapixels"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.heic", "a.tiff"])
@pytest.mark.parametrize("kept", [0, 0.05, 0.7])
def test_a_cut_off_file_is_named(tmp_path, name, kept):
    path = tmp_path / name
    smooth(200, 200).save(path)
    os.truncate(path, int(kept * path.stat().st_size))
    with pytest.raises(UnreadableImageError, match=f"{name}.*--skip-unreadable"):
        read_image(path)


def test_a_folder_is_searched_for_images_only(tmp_path, caplog):
    images = ["B.JPG", "a b.png", "no suffix", "sub/dir/été.jpeg", "wrong.dat"]
    others = [".hidden.png", "._a b.png", ".thumbnails/x.png", "__MACOSX/x.png", "raw.CR2"]
    for name in images + others:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        smooth().save(tmp_path / name, "PNG")
    for name in ("notes.txt", "Thumbs.db", "votes.csv"):
        (tmp_path / name).write_text("file,awe\n")
    with replacing_folder(tmp_path / "report", "report") as draft:
        smooth().save(draft / "thumbnail.jpg")
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    assert list(find_images(tmp_path)) == images
    assert "raw.CR2" in caplog.text


def test_no_images_is_an_error(tmp_path):
    with pytest.raises(InputError, match="holds no images"):
        find_images(tmp_path)
    with pytest.raises(InputError, match="is not there"):
        find_images(tmp_path / "missing")
    (tmp_path / "a.nef").touch()
    with pytest.raises(InputError, match="Export it as JPEG"):
        find_images(tmp_path / "a.nef")
