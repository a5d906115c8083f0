"""`jaxemo features`."""

import argparse
import sys

import jaxemo
from jaxemo.cli import options, vote_options
from jaxemo.vision.registry import describe_views


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "features",
        "describe images by vectors, in a file that other commands read",
        "features photos/ --out photos.npz --views siglip2,gist",
    )
    parser.epilog = f"{describe_views()}\n\n{parser.epilog}"
    parser.add_argument(
        "data", metavar="IMAGES_OR_POSTS", help="a folder, one image, or a table of posts"
    )
    parser.add_argument("--out", required=True, metavar="F.npz", help="the feature file to write")
    parser.add_argument(
        "--views",
        type=options.comma_list,
        metavar="A,B",
        help="the views, listed below; anp=FILE and attributes=FILE score your own concepts",
    )
    options.add_skip_unreadable(parser)
    vote_options.add_vote_options(parser)
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    features = jaxemo.features(
        arguments.data,
        arguments.out,
        views=arguments.views,
        skip_unreadable=arguments.skip_unreadable,
        **vote_options.vote_keywords(arguments),
    )
    views = ", ".join(f"{name} ({view.shape[1]:,})" for name, view in features.views.items())
    count = len(features.files)
    print(f"Wrote {arguments.out}: {count:,} image{'s' * (count > 1)}; {views}.", file=sys.stderr)
