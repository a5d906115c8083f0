"""From counts to fitted parts: seeds as priors, the choices left to the data, and the methods."""

from dataclasses import replace
from typing import Any

import jax
import numpy as np

from jaxemo import jte
from jaxemo.console import log
from jaxemo.jte.fitting import Folder, fit_priors
from jaxemo.jte.problem import Counts, from_posterior, generator, normalised, post_count
from jaxemo.jte.selection import balanced_weights
from jaxemo.text.seeds import leanings
from jaxemo.text.vocabulary import EMOTIONS, SIDES, TOPICS, Vocabulary
from jaxemo.topics.model import BOTH, TEXT, VISION, Streams, TopicModel, by_part
from jaxemo.topics.settings import Settings
from jaxemo.topics.visual_words import VisualWords

# In a vision-only model the text has no say, and serves only to put words to the components.
SILENT = 1e-4
UNMET_SHARE = 0.1  # What the lexicon's words that no post has used count, against those used.
SEEDED_FLOOR = 1e-4
FEELING_STRENGTH = 100
# An image's say in a post's named emotions, against a typical text's. Colours and textures get
# their meaning only from the words, and with more say they would take the names for themselves.
FEELINGS_SAY, COLOURS_SAY = 2, 0.25
_WEIGHT_SETTING = {
    TOPICS: "vision_weight",
    BOTH: "vision_weight",
    EMOTIONS: "emotion_vision_weight",
}


class Trainer:
    """Fits the parts of one model. Its `settings` must name numbers of topics and emotions."""

    def __init__(
        self,
        key: jax.Array,
        settings: Settings,
        vocabulary: Vocabulary,
        visual: VisualWords | None,
        checkpoint: Folder = None,
    ) -> None:
        self.settings, self._key, self._vocabulary = settings, key, vocabulary
        self._visual = visual
        self._engine: dict[str, Any] = {"engine": settings.engine, "checkpoint": checkpoint}
        self._engine |= {"tolerance": settings.tolerance, "max_steps": settings.max_steps}

    def fit(self, streams: Streams) -> dict[str, jte.Fitted]:
        """The parts. Weights that were left to the data are then in `settings`."""
        parts = {}
        for part, counts in by_part(streams, self.settings.method, self._vocabulary).items():
            if not counts:
                continue
            options = self._model(part, counts)
            if self.settings.method == "jst":
                parts[part] = self._fit_jst(counts, options)
                continue
            weights = self._weights(part, counts, options)
            sizes = {name: matrix.shape[1] for name, matrix in counts.items()}
            priors = jte.make_priors(sizes, weights=weights, **options)
            fitted = self._advance(priors, counts)
            named = part == EMOTIONS and self._vocabulary.seeds
            parts[part] = fitted if named else _largest_first(fitted)
        return parts

    def update(self, model: TopicModel, streams: Streams) -> dict[str, jte.Fitted]:
        """The parts of `model`, grown to this trainer's vocabulary, after the new posts."""
        parts, by_name = {}, by_part(streams, self.settings.method, self._vocabulary)
        for part, fitted in model.parts.items():
            words = dict(fitted.posterior.words)
            counts = {name: matrix for name, matrix in by_name[part].items() if name in words}
            seeded = self._word_priors(part, counts, fitted.posterior.components, first=False)
            for name in counts:
                known = np.arange(words[name].shape[1])
                if name == TEXT and part == BOTH:  # New topic words go before the emotion words.
                    before = len(model.vocabulary.words[TOPICS])
                    known[before:] += len(self._vocabulary.words[TOPICS]) - before
                shape = len(words[name]), counts[name].shape[1]
                grown = np.full(shape, self.settings.word_prior, np.float32)
                grown[:, known] = words[name]
                words[name] = grown + seeded.get(name, 0)
            parts[part] = self._advance(fitted.posterior._replace(words=words), counts)
        return parts

    def _advance(self, priors: jte.Priors, counts: Counts) -> jte.Fitted:
        if any(matrix.nnz for matrix in counts.values()):
            return fit_priors(self._key, counts, priors, **self._engine)
        return from_posterior(priors, np.zeros((0, priors.components), np.float32), True, 0)

    def _model(self, part: str, counts: Counts) -> dict[str, Any]:
        """The keywords of `jte.make_priors`, but for the weights."""
        settings = self.settings
        size = int(settings.emotion_count or 0) if part == EMOTIONS else int(settings.topics)
        size *= int(settings.emotion_count or 1) if settings.method == "jst" else 1
        seeded = self._word_priors(part, counts, size, first=True)
        return {
            "components": size,
            "doc_prior": settings.emotion_doc_prior if part == EMOTIONS else settings.doc_prior,
            "word_prior": dict.fromkeys(counts, settings.word_prior) | seeded,
            "learn_corpus": settings.learn_corpus and settings.method == "jte",
            "learn_mapping": settings.learn_mapping,
            "coupled": settings.coupled,
        }

    def _weights(self, part: str, counts: Counts, options: dict[str, Any]) -> dict[str, float]:
        if len(counts) == 1 or not all(matrix.nnz for matrix in counts.values()):
            return {}
        if self.settings.modality == VISION:
            return {TEXT: SILENT}
        setting = _WEIGHT_SETTING[part]
        if (weight := getattr(self.settings, setting)) is None:
            if part == EMOTIONS and self._visual and self._vocabulary.seeds:
                say = FEELINGS_SAY if self._visual.is_named(self._vocabulary.seeds) else COLOURS_SAY
                weight = min(1, say * balanced_weights(counts, TEXT)[VISION])
            else:
                trial = options | {"coupled": True, "learn_mapping": False}
                weight = jte.choose_weights(self._key, counts, TEXT, **trial)[VISION]
            changes: dict[str, Any] = {setting: weight}
            self.settings = replace(self.settings, **changes)
        return {VISION: weight}

    def _word_priors(self, part: str, counts: Counts, size: int, first: bool) -> dict[str, Any]:
        """[size, V] per seeded stream; unless this is the `first` fit, only what to add.

        The prior grows with a word's frequency, so the names hold however many posts there are.
        """
        priors: dict[str, np.ndarray] = {}
        if not self._vocabulary.seeds or part == TOPICS:
            return priors
        for name, matrix in counts.items():
            if name == TEXT:
                seed = self._seed_words
            elif self._visual and self._visual.is_named(self._vocabulary.seeds):
                seed = self._seed_feelings
            else:
                continue
            flat = first * self.settings.word_prior
            priors[name] = np.full((size, matrix.shape[1]), flat, np.float32)
            seed(priors[name], matrix.sum(0), first)
        return priors

    def _seed_words(self, prior: np.ndarray, frequencies: np.ndarray, first: bool) -> None:
        vocabulary, settings = self._vocabulary, self.settings
        if not (words := vocabulary.words[EMOTIONS]):
            return
        leaning = leanings(words, vocabulary.seeds, vocabulary.lexicon)
        met, seeded = frequencies[-len(words) :], leaning.any(0)
        if settings.method == "jst":  # As its authors do: a mask on the word prior, per emotion.
            mask = len(leaning) * normalised(leaning.T + SEEDED_FLOOR).T
            evidence = first * settings.word_prior * np.repeat(mask, int(settings.topics), axis=0)
        else:
            # Heavy priors would crowd out the words that only their company can place.
            placed = met @ np.minimum(leaning.sum(0), 1) / met.sum() if met.any() else 1
            met = met + first * max(UNMET_SHARE * met.sum(), 1) / len(words)
            strength = settings.seed_strength * max(placed**2, 0.01)
            evidence = strength * met * (leaning + SEEDED_FLOOR)
        prior[: len(evidence), -len(words) :][:, seeded] = evidence[:, seeded]

    def _seed_feelings(self, prior: np.ndarray, frequencies: np.ndarray, first: bool) -> None:
        """Tie each emotion to its own word, and the unnamed ones to the word that never occurs.

        Every image has a little of every feeling, so an emotion left free would take them all.
        """
        named = len(self._vocabulary.seeds)
        met = frequencies[:named] + first * 0.01 * frequencies[:named].sum()
        prior[:named, :named] += FEELING_STRENGTH * np.diag(met)
        prior[named:, named] += FEELING_STRENGTH * met.sum()

    def _fit_jst(self, counts: Counts, options: dict[str, Any]) -> jte.Fitted:
        """JST, with a sentiment prior equal to the sum of its topic priors, is LDA over pairs.

        Posts start in the topics of plain LDA, so that a topic is one theme under every emotion,
        and in the emotions that their words lean to.
        """
        settings, text = self.settings, counts[TEXT]
        topics, emotions = int(settings.topics), int(settings.emotion_count or 1)
        themes = jte.fit(
            self._key, counts, topics, settings.doc_prior, settings.word_prior
        ).mixtures
        mask = np.broadcast_to(options["word_prior"][TEXT], (topics * emotions, text.shape[1]))
        leaning = (mask[::topics] - mask.min(0)) / settings.word_prior
        moods = generator(self._key).dirichlet(np.full(emotions, 0.3), len(themes))
        moods = normalised(moods + text @ leaning.T)
        start = np.vstack([(themes * mood[:, None]).T @ text for mood in moods.T])
        start *= (mask / mask.max(0)) ** 2
        options["doc_prior"] /= emotions
        return jte.fit(self._key, counts, start={TEXT: start}, **options, **self._engine)


def count_components(key: jax.Array, counts: Counts, settings: Settings, side: str) -> int:
    """How many topics or emotions the posts support."""
    counts = {name: matrix for name, matrix in counts.items() if matrix.nnz}
    if settings.modality == VISION:
        counts.pop(TEXT, None)
    if not counts:
        return 2
    words = max(int(np.count_nonzero(matrix.sum(0))) for matrix in counts.values())
    most = min(128 if side == TOPICS else 32, words, max(post_count(counts) // 4, 2))
    # Words that are not in the posts would only thin out the probabilities of those that are.
    counts = {name: matrix[:, matrix.sum(0) > 0] for name, matrix in counts.items()}
    weights = balanced_weights(counts, TEXT) if TEXT in counts else None
    found = jte.choose_components(
        key,
        counts,
        most,
        doc_prior=settings.doc_prior,
        word_prior=settings.word_prior,
        weights=weights,
    )
    log.info(f"The posts support {found} {side}.")
    return found


def word_frequencies(streams: Streams) -> dict[str, np.ndarray]:
    return {
        side: streams[side][TEXT].sum(0) if TEXT in streams[side] else np.zeros(0, np.float32)
        for side in SIDES
    }


def usage_of(fitted: jte.Fitted, posts: int) -> np.ndarray:
    """The sum of the posts' mixtures; posts that were not fitted count as the corpus's."""
    unfitted = (posts - len(fitted.mixtures)) * fitted.corpus_mixture
    return fitted.mixtures.sum(0, dtype=np.float64) + unfitted


def _largest_first(fitted: jte.Fitted) -> jte.Fitted:
    order, old = np.argsort(-fitted.mixtures.sum(0), kind="stable"), fitted.posterior
    posterior = old._replace(
        words={name: words[order] for name, words in old.words.items()},
        mapping={name: links[order][:, order] for name, links in old.mapping.items()},
        corpus=old.corpus[order],
    )
    return from_posterior(posterior, fitted.mixtures[:, order], fitted.converged, fitted.steps)
