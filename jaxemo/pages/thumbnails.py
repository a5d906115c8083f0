"""Small JPEG copies of images, with no metadata, named after their content."""

import io
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image

from jaxemo.console import progress
from jaxemo.io.images import UnreadableImageError, read_image
from jaxemo.retrieval import digests
from jaxemo.vision import threads

SIDE = 480
QUALITY = 78


def encode(path: Path, side: int = SIDE) -> bytes:
    """The image, upright and in sRGB, within `side` pixels each way."""
    image = read_image(path, min_side=side // 2)
    image.thumbnail((side, side), Image.Resampling.BICUBIC, reducing_gap=None)
    image.info = {}
    image.save(stream := io.BytesIO(), "JPEG", quality=QUALITY)
    return stream.getvalue()


def write(
    images: Sequence[Path | None], folder: Path, earlier: Path
) -> tuple[list[str], list[UnreadableImageError]]:
    """Fill `folder`, taking over what the folder `earlier` already has.

    Returns each image's thumbnail without its suffix (empty if it has none), and the failures.
    """
    names = [digest.hex()[:16] for digest in digests.of_files(images)]
    sources = {name: image for name, image in zip(names, images, strict=True) if name and image}
    absent = dict.fromkeys(image for name, image in zip(names, images, strict=True) if not name)
    failures = [UnreadableImageError(image, "it is missing") for image in absent if image]
    folder.mkdir(exist_ok=True)

    def make(name: str) -> UnreadableImageError | None:
        target = folder / f"{name}.jpg"
        with suppress(OSError):  # There is no earlier one, or the disk has no hard links.
            if not target.exists():
                os.link(earlier / target.name, target)
            return None
        try:
            target.write_bytes(encode(sources[name]))
        except UnreadableImageError as error:
            return error
        return None

    with threads.workers() as pool:
        made = progress(pool.map(make, sources), total=len(sources), description="Thumbnails")
        errors = {name: error for name, error in zip(sources, made, strict=True) if error}
    return ["" if name in errors else name for name in names], [*failures, *errors.values()]
