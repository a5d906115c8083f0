"""From a picture to the square of pixels that a view is computed on."""

import numpy as np
from PIL import Image

from jaxemo.io.images import extent
from jaxemo.vision.view import Framing

# Widening every row of a taller sliver would take too much memory.
_LONGEST_COLUMN = 65_536


def square(image: Image.Image, framing: Framing) -> np.ndarray:
    """uint8 RGB [size, size, 3], antialiased, from an image that `read_image` gave."""
    left, top, right, bottom = extent(image)
    if framing.short_side:
        short = min(right - left, bottom - top)
        left, right = _middle(
            left, right, int(framing.short_side * (right - left) / short), framing
        )
        top, bottom = _middle(
            top, bottom, int(framing.short_side * (bottom - top) / short), framing
        )
    resample = Image.Resampling[framing.resample.upper()]
    # Rows first, as torchvision does. Pillow's own order depends on its version, and the rounding
    # between the passes moves an embedding more than bfloat16 does.
    if image.height <= _LONGEST_COLUMN:
        image = image.resize((framing.size, image.height), resample, (left, 0, right, image.height))
        left, right = 0, framing.size
    return np.asarray(image.resize((framing.size,) * 2, resample, (left, top, right, bottom)))


def _middle(start: float, end: float, scaled: int, framing: Framing) -> tuple[float, float]:
    """The span that would be cropped, at whole pixels, after scaling this side to `scaled`."""
    step, first = (end - start) / scaled, round((scaled - framing.size) / 2)
    return start + first * step, min(end, start + (first + framing.size) * step)
