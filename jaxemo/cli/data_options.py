"""The options of every command that takes DATA for an emotion predictor."""

import argparse
from typing import Any

from jaxemo.cli.options import add_skip_unreadable, comma_list
from jaxemo.predictors.registry import METHODS
from jaxemo.vision.registry import describe_views


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA", help="a folder of images, one image, a feature file or posts"
    )
    add_skip_unreadable(parser)
    posts = parser.add_argument_group("posts")
    posts.add_argument(
        "--text-columns",
        type=comma_list,
        metavar="A,B",
        help="the columns to read as text; for a folder, 'text' reads the images' .txt files",
    )
    posts.add_argument("--features", metavar="F.npz", help="views to use in place of the images")


def data_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """What `add_data` parsed, but for DATA itself, as keywords of the Python forms."""
    return {key: getattr(arguments, key) for key in ("skip_unreadable", "text_columns", "features")}


def add_views(parser: argparse.ArgumentParser) -> None:
    """`--views`, with the methods and views listed at the end of the help."""
    parser.add_argument(
        "--views",
        type=comma_list,
        metavar="A,B",
        help="the views to use (default: those marked * below, or all of a feature file)",
    )
    methods = "\n".join(f"  {name:<13} {method.description}" for name, method in METHODS.items())
    parser.epilog = f"methods:\n{methods}\n\n{describe_views()}\n\n{parser.epilog}"
