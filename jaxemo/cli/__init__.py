"""The `jaxemo` command: parse, call the Python form, print.

No module here imports JAX or pandas at the top, so that `--help` is instant.
"""

import argparse
import gc
import importlib
import logging
import os
import sys
from collections.abc import Sequence

import jaxemo
from jaxemo.errors import InputError

# Each has `add_commands(commands)`, and gives its parsers a default `run(arguments)`.
COMMAND_MODULES = ("prediction", "evaluation", "features", "topics", "retrieval", "sweeps", "study")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="jaxemo",
        description="Tell what images make people feel.",
        epilog="Run 'jaxemo COMMAND --help' for a command's options, or 'jaxemo demo' to try it.",
    )
    parser.add_argument("--version", action="version", version=f"jaxemo {jaxemo.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in COMMAND_MODULES:
        importlib.import_module(f"jaxemo.cli.{module}").add_commands(commands)
    return parser


def script() -> int:
    """`main` in a process of its own."""
    # Importing and tracing make millions of objects that all live on. Looking for garbage among
    # them, as often as Python does and again at exit, takes a third of a short command's time.
    gc.set_threshold(200_000, 20, 20)
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 2 for bad input, 1 if the system failed us."""
    arguments = build_parser().parse_args(argv)
    log = logging.getLogger("jaxemo")
    handler = logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        arguments.run(arguments)
    except InputError as error:
        print(f"jaxemo: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"jaxemo: {error}", file=sys.stderr)
        bad_path = PermissionError | FileNotFoundError | FileExistsError | NotADirectoryError
        return 2 if isinstance(error, bad_path) else 1
    except KeyboardInterrupt:
        return 130
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
        log.propagate = True
    return 0
