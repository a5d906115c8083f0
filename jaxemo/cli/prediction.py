"""`jaxemo fit`, `predict`, `update` and `demo`."""

import argparse
import logging

import jaxemo
from jaxemo.cli.data_options import add_data, add_views, data_keywords
from jaxemo.cli.options import Commands, add_command, add_seed, add_settings, comma_list
from jaxemo.cli.vote_options import add_vote_options, vote_keywords
from jaxemo.predictors.registry import DEFAULT_METHOD

log = logging.getLogger("jaxemo")


def add_commands(commands: Commands) -> None:
    demo = add_command(
        commands, "demo", "try everything on generated paintings, with no download", "demo"
    )
    demo.add_argument("--out", default="jaxemo-demo", metavar="DIR", help="(default: %(default)s)")
    add_seed(demo)
    demo.set_defaults(run=_demo)

    fit = add_command(
        commands,
        "fit",
        "learn emotion distributions from labelled images",
        "fit photos --labels votes.csv --out model",
    )
    add_data(fit)
    fit.add_argument("--out", required=True, metavar="MODEL", help="the folder to save it in")
    fit.add_argument("--method", default=DEFAULT_METHOD, help="(default: %(default)s)")
    add_views(fit)
    add_settings(fit, "alpha=0.1")
    add_seed(fit)
    add_vote_options(fit)
    fit.set_defaults(run=_fit)

    predict = add_command(
        commands,
        "predict",
        "predict how viewers will feel about images",
        "predict photos --model model --out p.csv --explain e.jsonl",
    )
    add_data(predict)
    predict.add_argument("--model", help="a fitted model (default: zero-shot, with SigLIP 2)")
    predict.add_argument("--out", metavar="P.csv", help="(default: standard output)")
    predict.add_argument(
        "--explain", metavar="E.jsonl", help="write each image's examples, weights and uncertainty"
    )
    predict.add_argument(
        "--emotions", type=comma_list, metavar="A,B", help="for zero-shot: words of your own"
    )
    predict.set_defaults(run=_predict)

    update = add_command(
        commands,
        "update",
        "add labelled images to a model, without the old images",
        "update model more_photos --labels more_votes.csv --out model",
    )
    update.add_argument("model", metavar="MODEL")
    add_data(update)
    update.add_argument("--out", required=True, metavar="MODEL", help="may be the same folder")
    add_seed(update)
    add_vote_options(update)
    update.set_defaults(run=_update)


def _demo(arguments: argparse.Namespace) -> None:
    print(jaxemo.demo(arguments.out, seed=arguments.seed))


def _fit(arguments: argparse.Namespace) -> None:
    model = jaxemo.fit(
        arguments.data,
        out=arguments.out,
        method=arguments.method,
        views=arguments.views,
        settings=dict(arguments.settings),
        seed=arguments.seed,
        **vote_keywords(arguments),
        **data_keywords(arguments),
    )
    log.info(f"Saved {model} in {arguments.out}.")


def _predict(arguments: argparse.Namespace) -> None:
    from jaxemo.io.tables import write_csv

    prediction = jaxemo.predict(
        arguments.data,
        arguments.model,
        out=arguments.out,
        explain=arguments.explain,
        emotions=arguments.emotions,
        **data_keywords(arguments),
    )
    if arguments.out is None:
        write_csv(prediction.frame(), None)


def _update(arguments: argparse.Namespace) -> None:
    model = jaxemo.update(
        arguments.model,
        arguments.data,
        out=arguments.out,
        seed=arguments.seed,
        **vote_keywords(arguments),
        **data_keywords(arguments),
    )
    log.info(f"Saved {model} in {arguments.out}.")
