"""`jaxemo study`."""

import argparse

import jaxemo
from jaxemo.cli.options import Commands, add_command, add_seed, comma_list


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "study",
        "run the WMMSSL paper's comparisons, with their tables, figures and claims",
        "study configs/wmmssl_study.toml --out results/wmmssl",
    )
    parser.add_argument("config", metavar="CONFIG.toml")
    parser.add_argument("--out", required=True, metavar="DIR")
    parser.add_argument("--only", type=comma_list, metavar="A,B", help="just these sets")
    add_seed(parser)
    parser.set_defaults(run=_study)


def _study(arguments: argparse.Namespace) -> None:
    results = jaxemo.study(
        arguments.config, arguments.out, only=arguments.only, seed=arguments.seed
    )
    for name, comparison in results.items():
        print(f"{name}\n{comparison}\n")
