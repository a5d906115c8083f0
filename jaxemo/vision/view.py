"""What a view is: a named, versioned function of one image."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal

from jaxemo.errors import InputError

Fidelity = Literal["faithful", "approximate", "stand-in", "custom"]

# Large images are first reduced by powers of two, as long as both sides keep this many pixels.
# It is the same for all views, so that no view depends on which others are extracted.
READ_SIDE = 1024


@dataclass(frozen=True)
class Deferred:
    """A function imported on its first call, so that listing the views does not import JAX."""

    module: str
    name: str

    def __call__(self, *arguments: Any) -> Any:
        return getattr(import_module(self.module), self.name)(*arguments)


@dataclass(frozen=True)
class Framing:
    """How an image becomes a square of `size` pixels.

    The whole image is squeezed into the square, unless `short_side` is given: then the image is
    scaled, keeping its shape, until its short side has that length, and the centre is cut out.
    """

    size: int = 256
    short_side: int | None = None
    resample: Literal["bilinear", "bicubic"] = "bilinear"

    def __post_init__(self) -> None:
        if not 0 < self.size <= (self.short_side or self.size) <= READ_SIDE:
            raise InputError(f"{self} needs 0 < size <= short_side <= {READ_SIDE}.")


WHOLE = Framing(256)
CENTRE = Framing(256, short_side=256)


@dataclass(frozen=True)
class View:
    """One way to describe an image by a vector.

    Attributes:
        name: What `--views` and feature files call it.
        function: Pure JAX function of one image, float32 RGB [size, size, 3] in [0, 1], giving
            [d], or [patches, d] if `local`. Extraction adds `jit` and the batch.
        description: A few words for `--help`.
        version: Change it whenever the numbers change. It keys the cache, and a saved model
            refuses any other. A view without a version is never cached.
        fidelity: How close it is to the descriptor of that name in the literature.
        framing: The square that `function` is given.
        shared: Work that several views have in common, as a pure function of the image. It runs
            once for all views that name it, and their `function` gets its result instead.
        finish: A NumPy step outside `jit`, from one image's result (any pytree) to its vector.
        encoder: The pretrained network whose output this is. Such a view has no `function`.
        prompts: Texts that the image is scored against by SigLIP 2, one column each.
        local: Whether it gives one row per patch. Local views are streamed and never cached.
        bulky: Whether it is too large to be worth caching.
        default: Whether a folder gets it when no views are named.
    """

    name: str
    function: Callable[[Any], Any] | None = None
    description: str = ""
    version: str | None = None
    fidelity: Fidelity = "custom"
    framing: Framing = WHOLE
    shared: Callable[[Any], Any] | None = None
    finish: Callable[[Any], Any] | None = None
    encoder: str | None = None
    prompts: tuple[str, ...] = ()
    local: bool = False
    bulky: bool = False
    default: bool = False

    @property
    def cached(self) -> bool:
        return self.version is not None and not (self.local or self.bulky)

    @property
    def needs_download(self) -> bool:
        return self.encoder is not None
