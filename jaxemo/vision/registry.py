"""The one list of views, which users can extend. It does not import JAX.

Built-in views come from two lists of `View`: `jaxemo.vision.handcrafted.VIEWS` and
`jaxemo.vision.pretrained.VIEWS`. Both name their functions with `Deferred`, to stay light.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from jaxemo.errors import InputError, unknown
from jaxemo.vision import handcrafted, pretrained, vocabularies
from jaxemo.vision.view import View

__all__ = ["View", "all_views", "describe_views", "register_view", "resolve_views"]

ViewNames = str | Sequence[str] | None

HANDCRAFTED = "handcrafted"
# Words that --views or a feature file already uses for something else.
_RESERVED = {HANDCRAFTED, "default", "files", "labels", "emotions", "provenance", "text"}


@cache
def _registered() -> dict[str, View]:
    return {view.name: view for view in (*pretrained.VIEWS, *handcrafted.VIEWS)}


def all_views() -> list[View]:
    """Every view, local ones included."""
    return list(_registered().values())


def register_view(view: View) -> View:
    """Make a view of your own available by name, replacing your earlier one of that name."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", view.name) or view.name in _RESERVED:
        raise InputError(
            f"a view cannot be called {view.name!r}. Use letters, digits and underscores, "
            f"and none of: {', '.join(sorted(_RESERVED))}."
        )
    if any(view.name == own.name for own in (*pretrained.VIEWS, *handcrafted.VIEWS)):
        raise InputError(f"{view.name!r} is a built-in view. Give yours another name.")
    if view.function is None:
        raise InputError(f"the view {view.name!r} needs a function of one image.")
    _registered()[view.name] = view
    return view


def resolve_views(names: ViewNames = None) -> list[View]:
    """The views with these names, in order and without repeats.

    None or "default" gives the default views, and "handcrafted" every built-in whole-image view
    that needs no download. "anp=FILE" and "attributes=FILE" score the concepts listed in FILE.
    A string may hold several names, separated by commas.

    >>> [view.name for view in resolve_views("cnn, siglip2,cnn")]
    ['cnn', 'siglip2']
    """
    if names is None:
        names = ["default"]
    elif isinstance(names, str):
        names = names.split(",")
    chosen = {view.name: view for name in names if name.strip() for view in _named(name.strip())}
    if not chosen:
        raise InputError(f"no view was named. Try {HANDCRAFTED}, or leave the views out.")
    return list(chosen.values())


def _named(word: str) -> list[View]:
    known = _registered()
    if word == "default":
        return [view for view in known.values() if view.default]
    if word == HANDCRAFTED:
        return [view for view in handcrafted.VIEWS if not view.local]
    name, has_file, file = word.partition("=")
    if name not in known:
        whole = [view.name for view in known.values() if not view.local]
        raise unknown("view", name, [*whole, HANDCRAFTED])
    if not has_file:
        return [known[name]]
    if name not in vocabularies.TEMPLATES:
        raise InputError(f"the view {name!r} takes no list; only attributes and anp do.")
    return [replace(known[name], prompts=vocabularies.read_prompts(file, name))]


def describe_views() -> str:
    """A line per whole-image view, with its fidelity, for `--help`."""
    views = [view for view in all_views() if not view.local]
    width = max(len(view.name) for view in views)
    lines = ["views (* default, + needs a download):"]
    for view in views:
        marks = "*" * view.default + "+" * view.needs_download
        lines.append(f"  {view.name:<{width}} {marks:<2} {view.fidelity:<11}  {view.description}")
    lines.append(f"  {HANDCRAFTED:<{width}}    every view above that needs no download")
    return "\n".join(lines)
