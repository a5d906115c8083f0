"""Fit the constants in jaxemo/vision/zero_shot.npz.

    JAXEMO_DATA=... python -m scripts.fit_zero_shot

It sees every second image, in order of name, of Abstract and of flickr_ldl. The others are kept
for `python -m benchmarks.zero_shot`. Run it again after changing jaxemo/vision/emotion_words.py.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy import optimize, special

from benchmarks.zero_shot import FITTED, OWN_WORDS, SETS, rated_images
from jaxemo.vision import emotion_words, zero_shot
from jaxemo.vision.encoders import weights

Head = tuple[np.ndarray, np.ndarray]  # Vectors [L, 768] and priors [L].


def main() -> None:
    sets = [(images[FITTED], votes[FITTED]) for images, votes in map(rated_images, SETS)]
    painting, photo = (images.mean(0) for images, _ in sets)
    centre = (painting + photo) / 2
    # Along this, a typical painting lies at 1 and a typical photo at -1.
    painterly = 2 * (painting - photo) / np.square(painting - photo).sum()
    names = list(emotion_words.KNOWN)
    known, own = zero_shot.word_vectors(names), zero_shot.word_vectors(OWN_WORDS)
    rated = len(zero_shot.MIKELS)

    def fit(head: Callable[[np.ndarray], Head], start: np.ndarray) -> np.ndarray:
        def divergence(constants: np.ndarray) -> float:
            """Paintings and photos count equally, however many there are of each."""
            vectors, priors = head(constants)
            return sum(
                special.rel_entr(
                    votes,
                    special.softmax((images - centre) @ vectors[:rated].T + priors[:rated], 1),
                ).sum()
                / len(votes)
                for images, votes in sets
            )

        return optimize.minimize(divergence, start).x

    def known_head(constants: np.ndarray) -> Head:
        """One scale; and for each rated emotion a prior, and how a painting shifts it."""
        pairs = constants[1:].reshape(2, rated)
        priors, shifts = np.pad(pairs - pairs.mean(1)[:, None], ((0, 0), (0, len(names) - rated)))
        return np.exp(constants[0]) * known + np.outer(shifts, painterly), priors

    constants = fit(known_head, np.r_[4.0, np.zeros(2 * rated)])
    vectors, priors = known_head(constants)
    (own_scale,) = np.exp(fit(lambda log: (np.exp(log) * own, np.zeros(rated)), np.array([4.0])))
    np.savez(
        Path(zero_shot.__file__).with_suffix(".npz"),
        weights=weights.identity("siglip2")["sha256"],
        names=names,
        vectors=vectors.astype(np.float32),
        priors=priors,
        centre=centre.astype(np.float32),
        own_scale=own_scale,
    )
    print(f"scales {np.exp(constants[0]):.1f} and {own_scale:.1f}, priors {priors.round(2)}")


if __name__ == "__main__":
    main()
