"""Registry entries for the descriptors that need no download. It does not import JAX."""

from jaxemo.vision.view import CENTRE, Deferred, View

_PACKAGE = "jaxemo.vision.descriptors"

VIEWS = (
    View(
        "gist",
        Deferred(f"{_PACKAGE}.gist", "gist"),
        "Gabor energy on a 4x4 grid (512)",
        version="1",
        fidelity="faithful",
        framing=CENTRE,
        default=True,
    ),
    View(
        "elements",
        Deferred(f"{_PACKAGE}.elements", "elements"),
        "elements of art: colour and texture (48)",
        version="1",
        fidelity="approximate",
        default=True,
    ),
    View(
        "gist_local",
        Deferred(f"{_PACKAGE}.gist", "gist_local"),
        "Gabor energy per cell (64 x 32)",
        version="1",
        fidelity="faithful",
        framing=CENTRE,
        local=True,
    ),
)
