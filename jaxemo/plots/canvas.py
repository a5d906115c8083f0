"""What every plot shares: a figure that needs no pyplot, plain axes, and users' text as text."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image

from jaxemo.errors import InputError
from jaxemo.io.images import read_image
from jaxemo.io.outputs import PathLike, check_file, replacing_file
from jaxemo.plots import palette

Picture = PathLike | Image.Image | np.ndarray | None
Arguments = ParamSpec("Arguments")

PICTURE_SIDE = 320
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # Else "$5 or $6" in a name is set as a formula.
    "text.usetex": False,
    "text.color": palette.INK,
    "axes.labelcolor": palette.MUTED,
    "axes.edgecolor": palette.RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "xtick.color": palette.RULE,
    "xtick.labelcolor": palette.MUTED,
    "ytick.labelcolor": palette.INK,
    "ytick.major.size": 0,
    "ytick.major.pad": 6,
    "legend.frameon": False,
}


class Plot(Figure):
    """A matplotlib figure that a notebook shows whether or not pyplot is in use."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        # Ticks are made while drawing, so the style must hold then too.
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(stream := io.BytesIO(), format="png")
        return stream.getvalue()


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Draw in jaxemo's style, and leave the user's own settings as they were."""

    @wraps(draw)
    def draw_styled(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with matplotlib.rc_context(_STYLE):
            return draw(*arguments, **options)

    return draw_styled


def check_output(path: PathLike, *inputs: object) -> None:
    """Refuse, before any work is done, a file that `save` could not write."""
    check_file(path, *inputs)
    if Path(path).suffix.lower()[1:] not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"{path} is no name for a plot; end it in .png, .jpg, .pdf or .svg.")


def save(figure: Figure, path: PathLike) -> None:
    """Write a figure, whole or not at all, in the format that the suffix names."""
    check_output(path)
    with replacing_file(path) as draft:
        figure.savefig(draft, dpi=130)


def show_picture(axes: Axes, picture: Picture, anchor: Any = "C") -> None:
    """Fill `axes` with a file, a Pillow image or an array; None leaves it blank."""
    axes.set_axis_off()
    if picture is not None:
        if not isinstance(picture, Image.Image | np.ndarray):
            picture = read_image(Path(picture), min_side=PICTURE_SIDE // 2)
        axes.imshow(picture, cmap="gray")
        axes.set_anchor(anchor)


def stacked_bar(axes: Axes, shares: np.ndarray, emotions: Sequence[str]) -> None:
    """One distribution as a bar that fills `axes`."""
    places, colours = palette.order(emotions), palette.colours(emotions)
    widths = np.nan_to_num(shares)[places]
    spans = list(zip(widths.cumsum() - widths, widths, strict=True))
    axes.broken_barh(spans, (0, 1), facecolors=[colours[place] for place in places])
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()


def emotion_legend(figure: Figure, emotions: Sequence[str], columns: int) -> None:
    """A key to the colours along the bottom edge."""
    places, colours = palette.order(emotions), palette.colours(emotions)
    figure.legend(
        [Patch(color=colours[place]) for place in places],
        [shortened(emotions[place], 16) for place in places],
        loc="lower center",
        ncols=columns,
        handlelength=1,
        handletextpad=0.4,
        columnspacing=1.2,
    )


def shortened(text: str, width: int) -> str:
    """`text` on one line of at most `width` characters, keeping both of its ends.

    >>> shortened("holidays/2019/lake.jpg", 13)
    'holida…ke.jpg'
    """
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[-((width - 1) // 2) :]}"
