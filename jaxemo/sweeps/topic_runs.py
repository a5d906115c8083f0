"""A sweep's runs of JTE and the topic models that it is compared with."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from jaxemo import topics
from jaxemo.errors import InputError
from jaxemo.io.feature_files import read_features
from jaxemo.io.posts import Posts, read_posts
from jaxemo.sweeps import simulated
from jaxemo.sweeps.config import SIMULATED, Chunk, Config, Data, Point
from jaxemo.topics.settings import CHOICES, NAMES

METHODS = CHOICES["method"]
FILE_SETTINGS = ("seeds", "lexicon", "stop_words")
BUILT_IN_SEEDS = ("plutchik", "none")


class Loaded(NamedTuple):
    posts: Posts
    keywords: dict[str, Any]  # For `topics.evaluate`.
    files: dict[str, Any]  # Where the files lie that settings name.


def setting_names(method: str) -> list[str]:
    lacking = {"method"} | (set() if method == "jte" else {"coupled", "learn_mapping"})
    if method in ("lda", "mmlda"):
        lacking |= {"seeds", "seed_strength", *(n for n in NAMES if n.startswith("emotion_"))}
    return [name for name in (*NAMES, *FILE_SETTINGS) if name not in lacking]


def check(method: str, point: Point) -> None:
    topics.Settings.of(
        {k: v for k, v in point.items() if k not in FILE_SETTINGS} | {"method": method}
    )
    for key in FILE_SETTINGS:
        if not isinstance(point.get(key, ""), str):
            raise InputError(f"the setting {key} must name a file, not {point[key]!r}.")


def batched_settings(method: str, given: Sequence[str]) -> tuple[str, ...]:
    """None: each fit takes its own number of steps. Fits of one shape share their compilation."""
    return ()


def load(config: Config, data: Data, chunks: Sequence[Chunk]) -> Loaded:
    is_simulated = data.path == SIMULATED
    source = simulated.posts() if is_simulated else config.locate(data.path)
    posts = read_posts(source, data.text_columns, bare=data.features is not None)
    if data.label_column:
        posts.column(data.label_column)
    keywords = {
        "label_column": data.label_column,
        "features": read_features(config.locate(data.features)) if data.features else None,
        "views": data.views,
        "skip_unreadable": data.skip_unreadable,
    }
    named = {p[key] for c in chunks for p in c.points for key in FILE_SETTINGS if key in p}
    files = {name: config.locate(name) for name in named.difference(BUILT_IN_SEEDS)}
    for file in files.values():
        if not file.is_file():
            raise InputError(f"{config.label}: {file} is not a file.")
    return Loaded(posts, keywords, files)


def run(loaded: Loaded, chunk: Chunk) -> list[dict[str, float]]:
    """What `topics evaluate` measures for a model fitted with the chunk's one point."""
    (point,) = chunk.points
    point = point | {k: loaded.files.get(point[k], point[k]) for k in FILE_SETTINGS if k in point}
    measures = topics.evaluate(
        loaded.posts, method=chunk.method, seed=chunk.seed, **loaded.keywords, **point
    )
    return [{name: value for name, value in measures.items() if not isinstance(value, str)}]
