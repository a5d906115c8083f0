"""A topic model as a checkpoint. It holds words and counts, but no post."""

from dataclasses import fields
from typing import Any

import numpy as np

from jaxemo import jte
from jaxemo.io import checkpoints
from jaxemo.io.outputs import PathLike
from jaxemo.jte.problem import from_posterior
from jaxemo.text.vocabulary import SIDES, Vocabulary
from jaxemo.topics.feelings import Feelings
from jaxemo.topics.model import TopicModel
from jaxemo.topics.settings import Settings
from jaxemo.topics.visual_words import Codebook, VisualWords

KIND = "topic model"
_PLAIN_PRIORS = ("concentration", "weights", "learn_corpus", "coupled")


def save(model: TopicModel, path: PathLike) -> None:
    arrays: dict[str, Any] = {"digests": model.digests}
    arrays |= {f"{side}_frequencies": met for side, met in model.frequencies.items() if len(met)}
    metadata: dict[str, Any] = {
        "settings": vars(model.settings),
        "vocabulary": {f.name: getattr(model.vocabulary, f.name) for f in fields(Vocabulary)},
        "emotions": model.emotions,
        "text_columns": model.text_columns,
        "names": model.names,
        "parts": {},
        "visual": None,
    }
    for part, fitted in model.parts.items():
        posterior = fitted.posterior
        arrays[part] = {"corpus": posterior.corpus, "usage": model.usage[part]}
        arrays[part] |= {f"{name}_words": words for name, words in posterior.words.items()}
        arrays[part] |= {f"{name}_mapping": links for name, links in posterior.mapping.items()}
        plain = {name: getattr(posterior, name) for name in _PLAIN_PRIORS}
        metadata["parts"][part] = plain | {"converged": fitted.converged, "steps": fitted.steps}
    if visual := model.visual:
        for number, codebook in enumerate(visual.codebooks.values()):
            arrays[f"codebook_{number}"] = codebook._asdict()
        if feelings := visual.feelings:
            arrays["feelings"] = {"directions": feelings.directions, "mixing": feelings.mixing}
        metadata["visual"] = {
            "codebooks": list(visual.codebooks),
            "views": visual.views,
            "feelings": feelings and feelings.words,
            "provenance": visual.provenance,
        }
    checkpoints.save(path, KIND, arrays, metadata)


def load(path: PathLike) -> TopicModel:
    """Open the folder that `topics fit` wrote."""
    arrays, metadata = checkpoints.load(path, KIND)
    visual = None
    if stored := metadata["visual"]:
        views = enumerate(stored["codebooks"])
        codebooks = {view: Codebook(**arrays[f"codebook_{number}"]) for number, view in views}
        feelings = stored["feelings"] and Feelings(stored["feelings"], **arrays["feelings"])
        visual = VisualWords(codebooks, stored["views"], feelings, stored["provenance"])
    return TopicModel(
        Settings(**metadata["settings"]),
        Vocabulary(**metadata["vocabulary"]),
        visual,
        {part: _fitted(arrays[part], plain) for part, plain in metadata["parts"].items()},
        metadata["emotions"],
        {side: arrays.get(f"{side}_frequencies", np.zeros(0, np.float32)) for side in SIDES},
        {part: arrays[part]["usage"] for part in metadata["parts"]},
        arrays["digests"],
        tuple(metadata["text_columns"]),
        {int(number): name for number, name in metadata["names"].items()},
    )


def _fitted(arrays: dict[str, np.ndarray], plain: dict[str, Any]) -> jte.Fitted:
    streams = plain["weights"]
    posterior = jte.Priors(
        {name: arrays[f"{name}_words"] for name in streams},
        {name: arrays[f"{name}_mapping"] for name in streams if f"{name}_mapping" in arrays},
        arrays["corpus"],
        **{name: plain[name] for name in _PLAIN_PRIORS},
    )
    no_posts = np.zeros((0, posterior.components), np.float32)
    return from_posterior(posterior, no_posts, plain["converged"], plain["steps"])
