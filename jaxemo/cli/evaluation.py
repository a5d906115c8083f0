"""`score` and `evaluate`."""

import argparse
import json

import jaxemo
from jaxemo.cli import options
from jaxemo.cli.data_options import add_data, add_views, data_keywords
from jaxemo.cli.vote_options import add_vote_options, vote_keywords
from jaxemo.errors import InputError
from jaxemo.predictors.registry import DEFAULT_METHOD


def add_commands(commands: options.Commands) -> None:
    _add_score(commands)
    _add_evaluate(commands)


def _add_score(commands: options.Commands) -> None:
    parser = options.add_command(
        commands, "score", "score predictions against votes", "score p.csv --labels votes.csv"
    )
    parser.add_argument("predictions", metavar="P.csv", help="file, then a column per emotion")
    _add_kl_clip(parser)
    options.add_json(parser)
    add_vote_options(parser, required=True)
    parser.set_defaults(run=_score)


def _add_evaluate(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "evaluate",
        "compare methods on held-out images",
        "evaluate photos --labels votes.csv --method guided,probe,mean --out comparison",
    )
    add_data(parser)
    parser.add_argument(
        "--method",
        type=options.comma_list,
        action="extend",
        metavar="A,B",
        help=f"any of those below (default: {DEFAULT_METHOD}); NAME:VIEW+VIEW runs one on "
        "those views, and NAME@3 on the first three splits",
    )
    add_views(parser)
    options.add_settings(parser, "alpha=0.1, in the methods that have it")
    parser.add_argument(
        "--predictions",
        type=options.pair,
        action="append",
        default=[],
        metavar="NAME=P.csv",
        help="add another method's predictions, with a 'run' column; may be repeated",
    )
    parser.add_argument("--out", metavar="DIR", help="write splits, scores, tests and tables here")
    _add_kl_clip(parser)
    options.add_json(parser)
    options.add_seed(parser)

    splits = parser.add_argument_group("splits (one kind)")
    splits.add_argument("--train-fraction", type=float, metavar="F", help="default: 0.8")
    splits.add_argument("--runs", type=int, metavar="N", help="random splits (default: 20)")
    splits.add_argument("--folds", type=int, metavar="K", help="cross-validate over K folds")
    splits.add_argument("--splits", metavar="S.csv", help="fixed splits, as file,run,part")
    add_vote_options(parser)
    parser.set_defaults(run=_evaluate)


def _add_kl_clip(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--kl-clip",
        type=float,
        default=1e-7,
        metavar="P",
        help="KL counts a smaller predicted probability as this (default: 1e-7)",
    )


def _score(arguments: argparse.Namespace) -> None:
    scores = jaxemo.score(
        arguments.predictions, kl_clip=arguments.kl_clip, **vote_keywords(arguments)
    )
    if arguments.json:
        print(json.dumps(scores, indent=2))
        return
    for name, value in scores.items():
        print(f"{name:<13}{value}" if name == "count" else f"{name:<13}{value:.4f}")


def _evaluate(arguments: argparse.Namespace) -> None:
    if len(dict(arguments.predictions)) < len(arguments.predictions):
        raise InputError("two --predictions have the same name; give each its own.")
    passed = ("method", "views", "train_fraction", "runs", "folds", "splits", "out", "kl_clip")
    comparison = jaxemo.evaluate(
        arguments.data,
        settings=dict(arguments.settings),
        predictions=dict(arguments.predictions),
        seed=arguments.seed,
        **{name: getattr(arguments, name) for name in passed},
        **data_keywords(arguments),
        **vote_keywords(arguments),
    )
    print(json.dumps(comparison.summary(), indent=2) if arguments.json else comparison)
