"""`jaxemo topics` and its commands."""

import argparse
import json
from typing import Any

import jaxemo
from jaxemo.cli import options
from jaxemo.cli.options import Commands
from jaxemo.errors import InputError

_FIT_OPTIONS = ("topics", "emotion_count", "modality", "method", "engine")
_FIT_FILES = ("seeds", "lexicon", "stop_words", "views")
_POSTS_HELP = "a table with id, text and perhaps image; or a folder of images with .txt files"


def add_commands(commands: Commands) -> None:
    parser = options.add_command(
        commands,
        "topics",
        "find the topics and emotions of posts with text and images",
        "topics fit posts.csv --out model",
    )
    own = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(name: str, summary: str, example: str, run: Any) -> argparse.ArgumentParser:
        command = options.add_command(own, name, summary, f"topics {name} {example}")
        command.set_defaults(run=run)
        return command

    fit = add("fit", "fit a model to posts", "posts.csv --out model --topics 30", _fit)
    _add_posts(fit)
    fit.add_argument("--out", required=True, metavar="MODEL", help="the folder to write")
    _add_fitting(fit)

    infer = add("infer", "give each post its mixtures", "new.csv --model model --out t.csv", _infer)
    _add_application(infer, "T.csv")
    infer.add_argument(
        "--keep", type=options.comma_list, default=[], metavar="COLUMNS", help="columns to copy"
    )

    show = add("show", "list a model's topics and emotions", "model", _show)
    show.add_argument("model", metavar="MODEL")
    show.add_argument("--words", type=_count, default=10, metavar="N", help="each (default: 10)")
    options.add_json(show)

    rename = add("rename", "give topics names of your own", "model 3=beaches 7=food", _rename)
    rename.add_argument("model", metavar="MODEL")
    rename.add_argument("names", type=options.pair, nargs="+", metavar="NUMBER=NAME")

    summarize = add(
        "summarize",
        "compare groups of posts, or follow them over time",
        "posts.csv --model model --by date --period week --plot weeks.png",
        _summarize,
    )
    _add_application(summarize, "S.csv")
    summarize.add_argument("--by", required=True, metavar="COLUMN", help="the column to group by")
    summarize.add_argument("--period", help="for dates: hour, day, week, month, quarter or year")
    summarize.add_argument("--plot", metavar="S.png", help="also draw the result")

    evaluate = add(
        "evaluate", "measure a model", "posts.csv --model model --label-column mood", _evaluate
    )
    _add_posts(evaluate)
    evaluate.add_argument("--model", help="a fitted model (default: fit one to the posts)")
    evaluate.add_argument("--label-column", metavar="COLUMN", help="labels to compare with")
    options.add_json(evaluate)
    _add_fitting(evaluate)

    update = add("update", "add posts to a model", "model new.csv --out model", _update)
    update.add_argument("model", metavar="MODEL")
    _add_posts(update)
    update.add_argument("--out", required=True, metavar="MODEL", help="may be the same folder")
    options.add_seed(update)


def _add_posts(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("posts", metavar="POSTS", help=_POSTS_HELP)
    parser.add_argument(
        "--text-columns",
        type=options.comma_list,
        metavar="A,B",
        help="the columns to read (default: text, title, description and tags)",
    )
    parser.add_argument("--features", metavar="F.npz", help="features in place of the images")
    options.add_skip_unreadable(parser)


def _add_application(parser: argparse.ArgumentParser, out: str) -> None:
    _add_posts(parser)
    parser.add_argument("--model", required=True, help="the folder that 'topics fit' wrote")
    parser.add_argument("--out", metavar=out, help="the table to write (default: print it)")
    parser.add_argument("--modality", help="text or vision, to use only that part of each post")


def _add_fitting(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("fitting").add_argument
    add("--topics", type=_count_or_auto, metavar="N|auto", help="how many topics (default: 20)")
    add("--seeds", metavar="plutchik|none|FILE", help="lines like 'pride: proud, triumph'")
    add("--emotion-count", type=_count_or_auto, metavar="N|auto", help="(default: as seeded, or 8)")
    add("--modality", help="joint (default), text or vision")
    add("--method", help="jte (default), or a baseline: lda, mmlda or jst")
    add("--engine", help="variational (default), gibbs or svi")
    add("--lexicon", metavar="FILE", help="emotion words, as a list or MPQA's (default: VADER's)")
    add("--stop-words", metavar="FILE", help="more words to ignore")
    add("--views", metavar="A,B", help="siglip2 (default), paper (needs no download), or any views")
    options.add_settings(parser, "doc_prior=0.5 or coupled=false")
    options.add_seed(parser)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _count_or_auto(text: str) -> int | str:
    return text if text == "auto" else _count(text)


def _reading(arguments: argparse.Namespace) -> dict[str, Any]:
    names = "text_columns", "features", "skip_unreadable"
    return {name: getattr(arguments, name) for name in names}


def _fitting(arguments: argparse.Namespace) -> dict[str, Any]:
    settings = dict(arguments.settings)
    jaxemo.topics.Settings.of(settings)
    given = {n: v for n in (*_FIT_OPTIONS, *_FIT_FILES) if (v := getattr(arguments, n)) is not None}
    if twice := [name for name in settings if name in given]:
        raise InputError(f"{twice[0]} is given both as an option and by --set; drop one.")
    return given | settings | {"seed": arguments.seed}


def _fit(arguments: argparse.Namespace) -> None:
    keywords = _reading(arguments) | _fitting(arguments)
    _print_model(jaxemo.topics.fit(arguments.posts, arguments.out, **keywords).describe())


def _update(arguments: argparse.Namespace) -> None:
    model = jaxemo.topics.update(
        arguments.model, arguments.posts, arguments.out, seed=arguments.seed, **_reading(arguments)
    )
    _print_model(model.describe())


def _infer(arguments: argparse.Namespace) -> None:
    keywords = _reading(arguments) | {"keep": arguments.keep, "modality": arguments.modality}
    frame = jaxemo.topics.infer(arguments.posts, arguments.model, arguments.out, **keywords)
    _print_unless_saved(frame, arguments.out)


def _summarize(arguments: argparse.Namespace) -> None:
    keywords = {
        name: getattr(arguments, name) for name in ("by", "out", "period", "plot", "modality")
    }
    frame = jaxemo.topics.summarize(
        arguments.posts, arguments.model, **keywords, **_reading(arguments)
    )
    _print_unless_saved(frame, arguments.out)


def _show(arguments: argparse.Namespace) -> None:
    description = jaxemo.topics.show(arguments.model, arguments.words)
    if arguments.json:
        print(json.dumps(description, indent=2))
    else:
        _print_model(description)


def _rename(arguments: argparse.Namespace) -> None:
    _print_model(jaxemo.topics.rename(arguments.model, dict(arguments.names)).describe())


def _evaluate(arguments: argparse.Namespace) -> None:
    keywords = _reading(arguments) | _fitting(arguments) | {"label_column": arguments.label_column}
    results = jaxemo.topics.evaluate(arguments.posts, arguments.model, **keywords)
    if arguments.json:
        print(json.dumps(results, indent=2))
        return
    for name, value in results.items():
        print(f"{name:<26}{value:.3f}" if isinstance(value, float) else f"{name:<26}{value}")


def _print_unless_saved(frame: Any, out: str | None) -> None:
    from jaxemo.io.tables import write_csv

    if out is None:
        write_csv(frame, None)


def _print_model(description: dict[str, Any]) -> None:
    settings = description["settings"]
    print(f"{settings['method']} ({settings['modality']}), {description['posts']:,} posts")
    print("\ntopic  share  words")
    for topic in description["topics"]:
        words = ", ".join(topic["words"])
        label = "" if words.startswith(topic["label"]) else f"[{topic['label']}] "
        print(f"{topic['number']:>5}  {topic['share']:5.1%}  {label}{words}")
    if emotions := description["emotions"]:
        width = max(len("emotion"), *(len(emotion["name"]) for emotion in emotions))
        print(f"\n{'emotion':<{width}}  share  words")
        for emotion in emotions:
            words = ", ".join(emotion["words"])
            print(f"{emotion['name']:<{width}}  {emotion['share']:5.1%}  {words}")
