"""Finding image files, and reading each as the upright sRGB picture that a viewer would show."""

import io
import os
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError
from pillow_heif import register_heif_opener

from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io.outputs import folder_kind

MAX_PIXELS = 250_000_000

# Pillow knows many more formats, some of them by running other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "HEIF", "AVIF", "BMP", "JPEG2000", "PPM")
_SUFFIX = re.compile(
    r"\.(jpe?g|jpe|jfif|mpo|a?png|webp|gif|tiff?|hei[cf]|hif|avif|bmp|jp2|j2k|p[pgbn]m)", re.I
)
# Many of these look like a TIFF, but what Pillow finds in them is a thumbnail.
_UNSUPPORTED_SUFFIX = re.compile(
    r"\.(arw|cr[23]|dng|nef|nrw|orf|pef|raf|rw2|srw|jxl|psd|svg)", re.I
)
# Thumbnails and deleted files that macOS, Synology and Windows leave among photos.
_SYSTEM_FOLDERS = frozenset({"__MACOSX", "@eaDir", "#recycle", "$RECYCLE.BIN"})
# Our own outputs whose thumbnails and plots are not the user's photos.
_DRAWN_OUTPUTS = ("report", "evaluation", "sweep")

# EXIF orientation -> the transposition that undoes it; whether that swaps the axes; and whether
# it then reverses x and y.
_ORIENTATIONS = {
    2: (Image.Transpose.FLIP_LEFT_RIGHT, False, True, False),
    3: (Image.Transpose.ROTATE_180, False, True, True),
    4: (Image.Transpose.FLIP_TOP_BOTTOM, False, False, True),
    5: (Image.Transpose.TRANSPOSE, True, False, False),
    6: (Image.Transpose.ROTATE_270, True, True, False),
    7: (Image.Transpose.TRANSVERSE, True, True, True),
    8: (Image.Transpose.ROTATE_90, True, False, True),
}

# Images that decode to more pixels than this take turns, so threads do not multiply their memory.
_HUGE_PIXELS = 40_000_000
_huge_turn = threading.Lock()

Box = tuple[float, float, float, float]

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
# Pillow's remarks on sizes and metadata name no file, and both cases are handled here.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")


class UnreadableImageError(InputError):
    """A file that should be an image cannot be used."""

    def __init__(self, path: str | Path, cause: str | Exception) -> None:
        reason = (getattr(cause, "strerror", None) or str(cause) or repr(cause)).strip(". \n")
        super().__init__(
            f"{path} cannot be read: {reason}. Replace or remove it, or pass --skip-unreadable."
        )
        self.reason = reason


def find_images(source: str | Path) -> dict[str, Path]:
    """The images below a folder by name (their path below it, with "/"), sorted; or one image.

    Hidden files and files that are not images are passed over.
    """
    root = Path(source)
    if root.is_file():
        if _UNSUPPORTED_SUFFIX.fullmatch(root.suffix):
            raise InputError(f"{root} is a raw, layered or vector file. Export it as JPEG.")
        return {_printable(root.name): root}
    if not root.is_dir():
        raise InputError(f"{root} is not there. Give an image or a folder of images.")
    found, unsupported = {}, []
    for name, path in _walk(root, "", frozenset()):
        if _UNSUPPORTED_SUFFIX.fullmatch(path.suffix):
            unsupported.append(name)
        elif is_image(path):
            found[_printable(name)] = path
    if unsupported:
        log.warning(
            f"Passed over {len(unsupported)} raw, layered or vector files, such as "
            f"{_printable(min(unsupported))}. Export them as JPEG to include them."
        )
    if not found:
        raise InputError(
            f"{root} holds no images. Give a folder with JPEG, PNG, WebP, GIF, TIFF or HEIC files."
        )
    return dict(sorted(found.items()))


def _walk(folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[tuple[str, Path]]:
    if (real := folder.resolve()) in above:  # a link to a folder that we are inside
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        raise InputError(f"{folder} cannot be listed: {error.strerror}.") from error
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _SYSTEM_FOLDERS:
            continue
        if entry.is_dir():
            if folder_kind(folder / entry.name) not in _DRAWN_OUTPUTS:
                yield from _walk(folder / entry.name, f"{prefix}{entry.name}/", above | {real})
        elif entry.is_file() or entry.is_symlink():
            yield prefix + entry.name, folder / entry.name


def _printable(name: str) -> str:
    """The name with any bytes that are not UTF-8 spelled out, so that tables can hold it."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def is_image(path: Path) -> bool:
    """By its suffix, so that a damaged image is reported later, or else by its first bytes."""
    if _SUFFIX.fullmatch(path.suffix) or _UNSUPPORTED_SUFFIX.fullmatch(path.suffix):
        return True
    if not path.is_file():
        return False
    try:
        with Image.open(path, formats=_FORMATS):
            return True
    except Image.DecompressionBombError:
        return True
    except Exception:  # Pillow's parsers raise all sorts on foreign bytes
        return False


def read_image(path: str | Path, *, min_side: int | None = None) -> Image.Image:
    """The first frame of an image: upright, 8-bit sRGB, with transparency over white.

    With `min_side`, it is reduced by the largest power of two that leaves both sides at least
    that long; a JPEG is decoded at that size directly. `extent` gives its exact bounds then.
    """
    try:
        with Path(path).open("rb") as stream:
            image = Image.open(stream, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return _decode(image, min_side)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        reason = f"it has more than the limit of {MAX_PIXELS // 10**6} megapixels"
        raise UnreadableImageError(path, reason) from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError(path, "it is damaged, or not an image") from error
    except Exception as error:  # Pillow's decoders raise all sorts on damaged bytes
        raise UnreadableImageError(path, error) from error


def extent(image: Image.Image) -> Box:
    """Where the picture lies in an image from `read_image`; reduced, it ends inside a pixel."""
    return image.info.get("extent", (0, 0, *image.size))


def _decode(image: Image.Image, min_side: int | None) -> Image.Image:
    box: Box | None = None
    if min_side and image.format in ("JPEG", "MPO"):
        _, box = image.draft(None, (min_side, min_side)) or (None, None)
    with _huge_turn if image.width * image.height > _HUGE_PIXELS else nullcontext():
        image.load()
        profile, orientation = image.info.get("icc_profile"), _orientation(image)
        image, box = _upright(_opaque(image), box or (0, 0, *image.size), orientation)
        if min_side and (excess := min(image.size) // min_side) > 1:
            factor = 1 << (excess.bit_length() - 1)
            image = image.reduce(factor)
            box = (box[0] / factor, box[1] / factor, box[2] / factor, box[3] / factor)
        transform = _srgb_transform(profile, image.mode) if isinstance(profile, bytes) else None
        # The result is a copy either way, so it no longer holds on to the file.
        image = transform.apply(image) if transform else image.convert("RGB")
    image.info = {"extent": box}
    return image


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # broken EXIF: viewers show the pixels as they are stored
        return 1


def _upright(image: Image.Image, box: Box, orientation: int) -> tuple[Image.Image, Box]:
    if orientation not in _ORIENTATIONS:
        return image, box
    transposition, swaps, reverses_x, reverses_y = _ORIENTATIONS[orientation]
    image = image.transpose(transposition)
    width, height = (box[3], box[2]) if swaps else (box[2], box[3])
    left, top = reverses_x * (image.width - width), reverses_y * (image.height - height)
    return image, (left, top, left + width, top + height)


def _opaque(image: Image.Image) -> Image.Image:
    """The image as 8-bit L, RGB or CMYK, still in its own colour space."""
    if image.mode.startswith("I") or image.mode == "F":
        return _eight_bit(image)
    if image.has_transparency_data:
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        layer = image.convert(f"{mode}A")
        image = Image.new(mode, image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def _eight_bit(image: Image.Image) -> Image.Image:
    """Deep grey, scaled; Pillow's own conversion clips it, which turns a scan white."""
    values = np.nan_to_num(np.array(image, np.float32), copy=False)
    white = 65535
    if not image.mode.startswith("I;16"):  # these types have no agreed white
        white = next((top for top in (1, 255, 65535) if values.max() < 1.5 * top), 2**31)
    if "transparency" in image.info:
        values[values == image.info["transparency"]] = white
    values *= 255 / white
    return Image.fromarray(values.round(out=values).clip(0, 255, out=values).astype(np.uint8))


@lru_cache(maxsize=32)
def _srgb_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is broken, is for other channels, or is sRGB by another name."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
    if mode == "RGB":
        cube = np.mgrid[:256:51, :256:51, :256:51].reshape(3, -1).T[None]
        moved = np.asarray(transform.apply(Image.fromarray(cube.astype(np.uint8))))
        if np.abs(moved - cube).max() <= 1:
            return None
    return transform
