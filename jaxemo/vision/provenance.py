"""Recording how each view was computed, and holding a later run to that record."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from jaxemo.errors import InputError
from jaxemo.vision.encoders import weights
from jaxemo.vision.registry import ViewNames, all_views, resolve_views
from jaxemo.vision.view import View


def record(view: View) -> dict[str, Any]:
    """All that it takes to compute the view again, or to know that one cannot, as JSON."""
    entry: dict[str, Any] = {"version": view.version, "fidelity": view.fidelity}
    if view.encoder:
        entry["weights"] = weights.identity(view.encoder)
    if view.prompts:
        entry["prompts"] = list(view.prompts)
    return entry


def resolve_recorded(names: ViewNames, recorded: Mapping[str, Any] | None) -> list[View]:
    """`resolve_views`, such that each recorded view gives the features that it gave then."""
    if not recorded:
        return resolve_views(names)
    names = list(recorded) if names is None else names
    known = {view.name for view in all_views()}
    if lost := [name for name in names if name in recorded and name not in known]:
        raise InputError(
            f"the model uses a view called {lost[0]!r}, which is not built in. Register it with "
            "jaxemo.register_view before predicting, or give a feature file that has it."
        )
    return [_as_recorded(view, recorded.get(view.name)) for view in resolve_views(names)]


def _as_recorded(view: View, entry: Mapping[str, Any] | None) -> View:
    if not entry:
        return view
    if entry.get("version") != view.version:
        raise InputError(
            f"the model was fitted on version {entry.get('version')} of the view {view.name!r}, "
            f"and this is version {view.version}. Use the release that fitted it, or fit it again."
        )
    if view.encoder:
        then, now = entry.get("weights", {}), weights.identity(view.encoder)
        if then.get("sha256") != now["sha256"]:
            raise InputError(
                f"the model's view {view.name!r} came from the weights {_label(then)}, not from "
                f"{_label(now)}. Point {weights.PUBLISHED[view.encoder].variable} at a folder with "
                "the former (unset, it means the published ones), or fit the model again."
            )
    return replace(view, prompts=tuple(entry.get("prompts", ())))


def _label(identity: Mapping[str, str]) -> str:
    return f"{identity.get('model')} (SHA-256 {identity.get('sha256', '')[:12]})"
