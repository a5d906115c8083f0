"""`jaxemo index`, `jaxemo search` and `jaxemo report`."""

import argparse
import json
import sys

import jaxemo
from jaxemo.cli import options
from jaxemo.cli.options import Commands


def add_commands(commands: Commands) -> None:
    _add_index(commands)
    _add_search(commands)
    _add_report(commands)


def _add_index(commands: Commands) -> None:
    parser = options.add_command(
        commands,
        "index",
        "prepare images or posts for search and reports",
        "index photos --out photos.index",
    )
    add = parser.add_argument
    add("data", metavar="DATA", help="a folder of images, a table of posts or a feature file")
    add("--out", required=True, metavar="INDEX", help="the index; if it exists, it is updated")
    add("--model", help="an emotion model from 'jaxemo fit' (default: zero-shot)")
    add("--topics-model", metavar="MODEL", help="a model from 'jaxemo topics fit'")
    add("--emotions", type=options.comma_list, metavar="A,B", help="zero-shot emotions of your own")
    add(
        "--embeddings",
        action=argparse.BooleanOptionalAction,
        help="keep SigLIP 2 embeddings, to search what images show "
        "(default: yes, unless they alone would need the 1.5 GB download)",
    )
    add("--features", metavar="F.npz", help="the visual side of posts, in place of their images")
    add("--text-columns", type=options.comma_list, metavar="A,B", help="the columns that hold text")
    options.add_skip_unreadable(parser)
    parser.set_defaults(run=_index)


def _add_search(commands: Commands) -> None:
    parser = options.add_command(
        commands,
        "search",
        "find images by words, emotion, topic or example; all parts must match",
        'search photos.index --text "dog" --emotion sadness=1 --sheet sad-dogs.png',
    )
    add = parser.add_argument
    add("index", metavar="INDEX", help="from 'jaxemo index'")
    add("--text", metavar="WORDS", help="what the image shows, or words of its name or post")
    add(
        "--emotion",
        action="append",
        metavar="MIXTURE",
        help="an emotion, or a mixture such as awe=0.7,fear=0.3",
    )
    add("--like", metavar="IMAGE", help="an example: an image file, or a name in the index")
    add("--topic", metavar="N", help="a topic's number or label")
    add("--topic-emotion", metavar="MIXTURE", help="like --emotion, among the topic model's own")
    add("--disagreement", choices=["high", "low"], help="how much viewers will disagree")
    add("--top", type=int, default=20, metavar="N", help="how many results (default: 20)")
    add("--sheet", metavar="S.png", help="also draw a contact sheet (.png, .jpg, .pdf or .svg)")
    add("--out", metavar="R.csv", help="also write the results, with all their shares, as CSV")
    options.add_json(parser)
    parser.set_defaults(run=_search)


def _add_report(commands: Commands) -> None:
    parser = options.add_command(
        commands,
        "report",
        "write pages to browse an index, which open from disk",
        "report photos.index --out report",
    )
    add = parser.add_argument
    add("index", metavar="INDEX", help="from 'jaxemo index'")
    add("--out", required=True, metavar="REPORT_DIR", help="the folder to write")
    add("--title", help="the heading (default: the name of the indexed folder or table)")
    add("--images", metavar="DIR", help="where the images are, if the index does not know")
    options.add_skip_unreadable(parser)
    parser.set_defaults(run=_report)


def _index(arguments: argparse.Namespace) -> None:
    jaxemo.index(
        arguments.data,
        arguments.out,
        model=arguments.model,
        topics_model=arguments.topics_model,
        emotions=arguments.emotions,
        embeddings=arguments.embeddings,
        features=arguments.features,
        text_columns=arguments.text_columns,
        skip_unreadable=arguments.skip_unreadable,
    )


def _search(arguments: argparse.Namespace) -> None:
    results = jaxemo.search(
        arguments.index,
        arguments.text,
        emotion=arguments.emotion and ",".join(arguments.emotion),
        like=arguments.like,
        topic=arguments.topic,
        topic_emotion=arguments.topic_emotion,
        disagreement=arguments.disagreement,
        top=arguments.top,
        sheet=arguments.sheet,
        out=arguments.out,
    )
    if arguments.json:
        print(json.dumps(list(results), indent=2))
    elif results:
        print(results)
    else:
        print("Nothing matches.", file=sys.stderr)


def _report(arguments: argparse.Namespace) -> None:
    page = jaxemo.report(
        arguments.index,
        arguments.out,
        title=arguments.title,
        images=arguments.images,
        skip_unreadable=arguments.skip_unreadable,
    )
    print(page)
