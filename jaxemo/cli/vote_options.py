"""The options of every command that reads votes."""

import argparse
from typing import Any

from jaxemo.cli.options import comma_list, pair


def add_vote_options(parser: argparse.ArgumentParser, required: bool = False) -> None:
    votes = parser.add_argument_group("votes")
    votes.add_argument(
        "--labels",
        metavar="VOTES",
        required=required,
        help="a table with a column per emotion or a row per answer, or a feature file with labels",
    )
    votes.add_argument(
        "--emotions", type=comma_list, metavar="A,B", help="use these emotions, in this order"
    )
    votes.add_argument(
        "--rename",
        type=_renamings,
        action="extend",
        metavar="OLD=NEW,...",
        help="rename emotions; those given the same name add up",
    )
    votes.add_argument(
        "--min-votes",
        type=int,
        default=1,
        metavar="N",
        help="leave out images with fewer votes (default: 1)",
    )


def vote_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """What `add_vote_options` parsed, as keywords of the Python forms."""
    return {
        "labels": arguments.labels,
        "emotions": arguments.emotions,
        "rename": dict(arguments.rename) if arguments.rename else None,
        "min_votes": arguments.min_votes,
    }


def _renamings(text: str) -> list[tuple[str, str]]:
    return [pair(item) for item in comma_list(text)]
