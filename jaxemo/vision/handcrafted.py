"""Registry entries for the descriptors that need no download. It does not import JAX."""

from dataclasses import replace
from typing import Any

from jaxemo.vision.view import CENTRE, Deferred, Fidelity, View

# Views that name this run as one program, in which the compiler computes their common patterns,
# textons and surface maps once.
_TOGETHER = Deferred("jax.numpy", "asarray")


def _view(module: str, name: str, fidelity: Fidelity, description: str, **options: Any) -> View:
    function = Deferred(f"jaxemo.vision.descriptors.{module}", name)
    return View(name, function, description, version="1", fidelity=fidelity, **options)


def _with_local(view: View) -> tuple[View, View]:
    assert isinstance(view.function, Deferred)
    name = f"{view.name}_local"
    return view, replace(
        view,
        name=name,
        function=replace(view.function, name=name),
        description=f"{view.name} in each of 8x8 cells",
        local=True,
    )


_TOPIC_VIEWS = (
    _view("gist", "gist", "faithful", "Gabor energy on a 4x4 grid (512)", framing=CENTRE),
    _view("tiny_image", "tiny_image", "faithful", "the image at 32x32 pixels (3,072)"),
    _view("lbp", "lbp", "faithful", "local binary patterns (1,239)", shared=_TOGETHER),
    _view("lbp", "lbp_hf", "faithful", "their rotation-invariant form (798)", shared=_TOGETHER),
    _view("textons", "textons", "approximate", "texton histograms (10,752)", shared=_TOGETHER),
    _view(
        "geometry", "geo_map", "stand-in", "ground, porous, sky, vertical (256)", shared=_TOGETHER
    ),
    _view("geometry", "geo_colour", "stand-in", "colours per surface (3,920)", shared=_TOGETHER),
    _view("geometry", "geo_textons", "stand-in", "textons per surface (2,560)", shared=_TOGETHER),
)

VIEWS = (
    _view("elements", "elements", "approximate", "elements of art: colour, texture (48)"),
    _view("principles", "principles", "approximate", "principles of art: composition (165)"),
    *(each for view in _TOPIC_VIEWS for each in _with_local(view)),
)
