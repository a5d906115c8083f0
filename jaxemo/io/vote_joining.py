"""Joining votes to images, and one list of emotions to another, by name."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.io import names
from jaxemo.io.feature_files import FeatureSet
from jaxemo.io.names import fold
from jaxemo.io.votes import Votes


def attach(
    features: FeatureSet, votes: Votes, other_names: Sequence[str | None] | None = None
) -> FeatureSet:
    """The images that have votes, with those votes as their labels.

    `other_names`, such as posts' images, are tried for the rows whose own name has no votes.
    """
    found = dict(enumerate(names.join(features.files, votes.files, votes.source)))
    labels = {}
    if other_names is not None:
        spare = [names.canonical(name or "") for name in other_names]
        distinct = [name for name in dict.fromkeys(spare) if name]
        by_name = dict(zip(distinct, names.join(distinct, votes.files, votes.source), strict=True))
        found = {row: by_name.get(spare[row]) if at is None else at for row, at in found.items()}
        posts, known = enumerate(zip(features.files, spare, strict=True)), votes.by_post or {}
        labels = {row: known[post] for row, post in posts if post in known}
    if labels:
        unused = len(votes.by_post or {}) - len(labels)
    else:
        labels = {row: votes.values[at] for row, at in found.items() if at is not None}
        unused = len(votes.files) - len(set(found.values()) - {None})
    if not labels:
        raise InputError(
            f"{votes.source}: none of its names is one of the images. It has {votes.files[0]!r} "
            f"where the images have {features.files[0]!r}; spell them the same way."
        )
    unlabelled = len(features.files) - len(labels)
    if unlabelled or unused or votes.emotions != features.emotions:
        log.info(
            f"{len(labels):,} images have votes for {', '.join(votes.emotions)}; "
            f"{unlabelled:,} images have no votes, and {unused:,} rows of votes have no image."
        )
    return replace(
        features.rows(list(labels)), labels=np.stack([*labels.values()]), emotions=votes.emotions
    )


def emotion_order(wanted: Sequence[str], found: Sequence[str], label: str) -> list[int]:
    """For each of `wanted`, its position in `found`, which must hold the same emotions."""
    positions = {fold(name): position for position, name in enumerate(found)}
    missing = [name for name in wanted if fold(name) not in positions]
    extra = [name for name in found if fold(name) not in set(map(fold, wanted))]
    if missing or extra:
        faults = [f"lacks {', '.join(missing)}"] if missing else []
        faults += [f"has {', '.join(extra)} in excess"] if extra else []
        raise InputError(
            f"The emotions differ: {label} {' and '.join(faults)}. "
            "Match them with --rename OLD=NEW, or pick some with --emotions."
        )
    return [positions[fold(name)] for name in wanted]
