"""`jaxemo.index`, `jaxemo.search` and `jaxemo.report`.

Models, pandas and matplotlib are imported where they are needed, to keep a search quick to start.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import jaxemo
from jaxemo.errors import InputError
from jaxemo.io import outputs
from jaxemo.io.outputs import PathLike
from jaxemo.retrieval import ranking, store
from jaxemo.retrieval.query import Mixture, Query, score
from jaxemo.retrieval.results import Results
from jaxemo.retrieval.store import Index


def index(
    data: Any,
    out: PathLike | None = None,
    *,
    model: Any = None,
    topics_model: Any = None,
    emotions: Sequence[str] | None = None,
    embeddings: bool | None = None,
    features: Any = None,
    text_columns: Sequence[str] | None = None,
    skip_unreadable: bool = False,
) -> Index:
    """Work out what `search` and `report` need to know of each image or post.

    Args:
        data: A folder of images, posts (a table or a data frame), or features (a file or arrays).
        out: Where to keep the index. If one is there, only new and changed entries are computed.
        model: An emotion model or its path. Without one, emotions are predicted zero-shot.
        topics_model: A topic model or its path, to add topics and their emotions.
        emotions: The words for zero-shot prediction; by default Mikels' eight.
        embeddings: Whether to keep SigLIP 2 embeddings, which let words find what images show. By
            default they are kept unless nothing else would need SigLIP 2 to be downloaded.
        features: The visual side of posts, in place of their images.
        text_columns: The columns of posts to read as text.
        skip_unreadable: Name an image that cannot be read, and go on without it.
    """
    from jaxemo.retrieval import analysis, building, entries
    from jaxemo.runtime import enable_compile_cache

    if out is not None:
        outputs.check_folder(out, store.KIND)
    if model is not None and emotions:
        raise InputError("a model has its own emotions; leave out --emotions or --model.")
    enable_compile_cache()
    earlier = building.earlier_index(out)
    topics = None if topics_model is None else jaxemo.topics.inference.as_model(topics_model)
    given = entries.read(data, features, text_columns, topics)
    plan = analysis.plan(given, model, topics, emotions, embeddings)
    built = building.build(given, plan, earlier, skip_unreadable)
    if out is not None:
        built.save(out)
    return built


def search(
    index: Index | PathLike,
    text: str | None = None,
    *,
    emotion: Mixture | None = None,
    like: PathLike | None = None,
    topic: int | str | None = None,
    topic_emotion: Mixture | None = None,
    disagreement: str | None = None,
    top: int = 20,
    sheet: PathLike | None = None,
    out: PathLike | None = None,
) -> Results:
    """The entries that best meet all the parts given, best first.

    Args:
        text: What the image shows, or words of its name or its post.
        emotion: A name, or a mixture as {"awe": 0.7, "fear": 0.3} or "awe=0.7,fear=0.3". Names
            that only the topic model has are looked up there.
        like: An example: an image file, or the name of an entry.
        topic: A topic's number or label.
        topic_emotion: Like `emotion`, always among the topic model's emotions.
        disagreement: "high" or "low".
        top: The most results to give.
        sheet: A file to draw a contact sheet in.
        out: A CSV file to write the results to.
    """
    if top < 1:
        raise InputError(f"--top is {top}; ask for at least 1 result.")
    if sheet is not None:
        from jaxemo.plots import canvas

        canvas.check_output(sheet, like)
    if out is not None:
        outputs.check_file(out, like, sheet)
    source = _opened(index)
    query = Query(text, emotion, like, topic, topic_emotion, disagreement)
    scores = score(source, query)
    rows = ranking.best(scores, top)
    results = Results(source, query, rows, scores[rows])
    if sheet is not None:
        canvas.save(results.plot(), sheet)
    if out is not None:
        from jaxemo.io.tables import write_csv

        write_csv(results.frame(), out)
    return results


def report(
    index: Index | PathLike,
    out: PathLike,
    *,
    title: str | None = None,
    images: PathLike | None = None,
    skip_unreadable: bool = False,
) -> Path:
    """Write static pages for an index into the folder `out`, and return the one to open.

    Args:
        title: The heading; by default the name of the folder or table that was indexed.
        images: The folder that the entries' file names start from, if the images have moved or
            the index was made from features.
        skip_unreadable: Show an entry whose image cannot be read without its picture.
    """
    from jaxemo.pages import site

    source = _opened(index)
    if images is not None:
        if not Path(images).is_dir():
            raise InputError(f"{images} is not a folder; --images names the one with the images.")
        source = replace(source, image_folder=Path(images))
    return site.write(source, out, title or source.about.title, skip_unreadable)


def _opened(index: Index | PathLike) -> Index:
    return index if isinstance(index, Index) else store.load(index)
