"""Short HTML displays for notebooks. Every name and text passes through `escape`."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from jaxemo.plots import palette

SHOWN_ROWS = 10
SHOWN_RESULTS = 24
SHOWN_WORDS = 8
_LEFT = "text-align:left;padding:2px 12px 2px 0"


def model_html(model: Any) -> str:
    """An emotion model: its method, views, settings and the mean of its training votes."""
    settings = ", ".join(f"{name} = {value:g}" for name, value in model.chosen.items())
    rows = [
        ["Labelled images", f"{len(model.files):,}"],
        ["Views", escape(", ".join(model.views))],
        *([["Settings", escape(settings)]] if settings else []),
        *([["Mean votes", _bar(model.labels.mean(0), model.emotions)]] if model.files else []),
    ]
    return _box(f"Emotion model: {model.method}", _table(rows), _legend(model.emotions))


def prediction_html(prediction: Any) -> str:
    """The first distributions of a prediction, as bars."""
    return _box(
        f"Prediction for {len(prediction.files):,} images",
        _distributions(prediction.files, prediction.distribution, prediction.emotions),
    )


def topic_model_html(model: Any) -> str:
    """Each topic's and each emotion's top words."""
    words = {side: model.top_words(side, SHOWN_WORDS) for side in model.sides}
    names = {
        "topics": {n: f"{n} {escape(model.names.get(n, ''))}" for n in range(len(model.labels))},
        "emotions": _named(model.emotions),
    }
    tables = (
        _table(
            [name, f"{model.shares(side)[i]:.0%}", escape(", ".join(words[side][i]))]
            for i, name in names[side].items()
        )
        for side in model.sides
    )
    return _box(f"Topic model of {len(model.digests):,} posts", *tables)


def index_html(index: Any) -> str:
    """What an index holds, and its first entries."""
    emotions, shares = index.leading_emotions()
    return _box(repr(index), _distributions(index.ids, shares, emotions))


def results_html(results: Any) -> str:
    """Search results as small pictures over their distributions."""
    emotions, shares = results.source.leading_emotions()
    shown, cards = results[:SHOWN_RESULTS], []
    for hit, row, image in zip(shown, shown.rows, shown.images(), strict=True):
        picture = _picture(image) or escape(results.source.strings["texts"][row][:120])
        cards.append(
            '<div style="width:150px;font-size:12px;overflow-wrap:anywhere">'
            f'<div style="height:112px;overflow:hidden">{picture}</div>'
            f"{_bar(shares[row], emotions, 150)}<b>{hit['score']:.2f}</b> {escape(hit['id'])}</div>"
        )
    return _box(
        f"{len(results):,} results for {results.query}",
        f'<div style="display:flex;flex-wrap:wrap;gap:10px;margin:6px 0">{"".join(cards)}</div>',
        _more(len(results) - len(shown)),
        _legend(emotions),
    )


def _picture(image: Any) -> str:
    from jaxemo.io.images import UnreadableImageError
    from jaxemo.pages import thumbnails

    try:
        data = base64.b64encode(thumbnails.encode(image, 240)).decode() if image else ""
    except UnreadableImageError:
        return ""
    style = "width:150px;height:112px;object-fit:cover;margin:0"
    return data and f'<img alt="" style="{style}" src="data:image/jpeg;base64,{data}">'


def _distributions(names: Sequence[str], shares: np.ndarray, emotions: Sequence[str]) -> str:
    rows = [
        [
            escape(names[row]),
            _bar(own, emotions),
            f"{own.max():.0%} {escape(emotions[own.argmax()])}" if own.any() else "",
        ]
        for row, own in enumerate(np.asarray(shares[:SHOWN_ROWS]))
    ]
    return _table(rows) + _more(len(names) - len(rows)) + _legend(emotions)


def _bar(shares: np.ndarray, emotions: Sequence[str], width: int = 240) -> str:
    colours = palette.colours(emotions)
    parts = (
        f'<div title="{escape(emotions[i])} {shares[i]:.0%}" '
        f'style="width:{shares[i]:.2%};background:{colours[i]}"></div>'
        for i in palette.order(emotions)
    )
    return f'<div style="display:flex;width:{width}px;height:11px">{"".join(parts)}</div>'


def _named(emotions: Sequence[str]) -> Mapping[int, str]:
    """Each emotion's name after a dot of its colour, by position, in the palette's order."""
    colours = palette.colours(emotions)
    return {
        i: f'<span style="color:{colours[i]}">●</span>&nbsp;{escape(emotions[i])}'
        for i in palette.order(emotions)
    }


def _legend(emotions: Sequence[str]) -> str:
    return f"<div>{' &nbsp; '.join(_named(emotions).values())}</div>"


def _table(rows: Iterable[Sequence[str]]) -> str:
    lines = ("".join(f'<td style="{_LEFT}">{cell}</td>' for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _more(count: int) -> str:
    return f"<div>… and {count:,} more</div>" if count else ""


def _box(title: str, *parts: str) -> str:
    # The classes keep Jupyter from setting text between two dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(title)}</b>{"".join(parts)}</div>'
    )
