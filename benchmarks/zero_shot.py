"""How well zero-shot prediction matches people's votes, on images its constants never saw."""

import numpy as np

from benchmarks.harness import data_folder, record
from jaxemo import metrics
from jaxemo.io.feature_files import read_features
from jaxemo.vision import emotion_words, zero_shot
from jaxemo.vision.extraction import extract

SETS = ("abstract", "flickr_ldl")
FITTED, HELD_OUT = slice(0, None, 2), slice(1, None, 2)
# Words for Mikels' eight, in order, that have no wording or prior of their own.
OWN_WORDS = ("fun", "rage", "wonder", "serenity", "revulsion", "thrill", "dread", "sorrow")


def rated_images(name):
    """Unit embeddings, and shares of votes over Mikels' eight, in order of file name."""
    images = extract(data_folder() / name / "images", "siglip2")
    rated = read_features(data_folder() / name / "views.npz")
    columns = [emotion_words.canonical(emotion) for emotion in rated.emotions]
    rows = [rated.files.index(file) for file in images.files]
    votes = rated.labels[np.ix_(rows, [columns.index(each) for each in zero_shot.MIKELS])]
    embeddings = images.views["siglip2"].astype(np.float64)
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    return embeddings, votes / votes.sum(1, keepdims=True)


def scores(votes, predicted):
    predicted = np.broadcast_to(predicted, votes.shape)
    return {
        "kl": np.mean(metrics.kl(votes, predicted)),
        "top1": np.mean(metrics.top1(votes, predicted)),
    }


def main():
    figures = {}
    for name in SETS:
        embeddings, votes = rated_images(name)
        predicted = zero_shot.distribution(embeddings)
        own = zero_shot.distribution(embeddings, OWN_WORDS)
        figures[name] = {
            "held_out_images": len(votes[HELD_OUT]),
            "held_out": scores(votes[HELD_OUT], predicted[HELD_OUT]),
            "training_mean": scores(votes[HELD_OUT], votes[FITTED].mean(0)),
            "own_words": scores(votes[HELD_OUT], own[HELD_OUT]),
            "uniform_kl": scores(votes[HELD_OUT], np.full(8, 1 / 8))["kl"],
            "fitted": scores(votes[FITTED], predicted[FITTED]),
        }
    record("zero_shot", figures)


if __name__ == "__main__":
    main()
