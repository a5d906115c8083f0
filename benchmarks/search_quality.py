"""How well search ranks held-out flickr_ldl photos, against their real votes.

    python -m benchmarks.search_quality

A query's gain for a photo is the share of its viewers who chose the emotion. In a query with a
subject, the gain is 0 unless ImageNet's ResNet-50, which search never consults, sees that subject.
"""

from itertools import product

import numpy as np
from safetensors.numpy import load_file
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import ndcg_score

import jaxemo
from benchmarks.harness import data_folder, record
from jaxemo import datasets
from jaxemo.retrieval import query, ranking
from jaxemo.vision import texts
from jaxemo.vision.encoders import weights

SPLITS = 10
DEPTH = 20
ADJECTIVES = {
    "amusement": "funny",
    "anger": "angry",
    "awe": "awe-inspiring",
    "contentment": "peaceful",
    "disgust": "disgusting",
    "excitement": "exciting",
    "fear": "scary",
    "sadness": "sad",
}
PROMPTS = (
    "{noun}",
    "{adjective}",
    "a {adjective} photo",
    "this is a photo of {noun}.",
    "this is a {adjective} photo.",
    "a photo that evokes {noun}",
)
IMAGENET_CLASSES = {
    "dog": np.r_[151:269],
    "cat": np.r_[281:286],
    "bird": np.r_[7:25, 80:101, 127:147],
    "car": np.r_[436, 468, 511, 609, 627, 656, 661, 717, 751, 817],
    "food": np.r_[924:966],
    "mountain": np.r_[970, 972, 979, 980],
    "water": np.r_[460, 975:979],
    "building": np.r_[425, 483, 497, 498, 538, 663, 668, 698, 832],
}


def ndcg(gains, scores):
    return ndcg_score([gains], [scores], k=DEPTH)


def halves(photos, seed):
    order = np.random.default_rng(seed).permutation(len(photos.files))
    return np.sort(order[: len(order) // 2]), np.sort(order[len(order) // 2 :])


def votes(photos):
    return dict(zip(photos.emotions, photos.labels.T / photos.labels.sum(1)[None], strict=True))


def siglip(photos, prompts):
    return texts.cosines(photos.views["siglip2"], texts.embed_texts(prompts)).T


def score(index, **parts):
    return query.score(index, query.Query(**parts))


def single_emotions(training, held_out, indexes):
    """Ranker -> nDCG for each emotion."""
    found = {}
    for emotion, gains in votes(held_out).items():
        noun = emotion.lower()
        prompts = [prompt.format(noun=noun, adjective=ADJECTIVES[noun]) for prompt in PROMPTS]
        trials = [ndcg(votes(training)[emotion], cosines) for cosines in siglip(training, prompts)]
        cosines = siglip(held_out, prompts)
        rankings = {name: score(index, emotion=emotion) for name, index in indexes.items()} | {
            "siglip, best prompt": cosines[np.argmax(trials)],
            "siglip, the word": cosines[0],
            "random": np.zeros(len(gains)),  # Ties count as their mean over all orders.
        }
        for name, scores in rankings.items():
            found.setdefault(name, []).append(ndcg(gains, scores))
    return found


def with_subjects(held_out, subjects, indexes):
    """Ranker -> nDCG for each pair of subject and emotion that some photo answers."""
    found = {}
    for (subject, shown), (emotion, shares) in product(subjects.items(), votes(held_out).items()):
        if (gains := shown * shares).max() < 0.25:
            continue
        phrase = f"{ADJECTIVES[emotion.lower()]} {subject}"
        rankings = {
            name: score(index, text=subject, emotion=emotion) for name, index in indexes.items()
        } | {
            "siglip, as one phrase": siglip(held_out, [phrase])[0],
            "subject alone": score(indexes["fitted"], text=subject),
            "emotion alone": score(indexes["fitted"], emotion=emotion),
            "random": np.zeros(len(gains)),
        }
        for name, scores in rankings.items():
            found.setdefault(name, []).append(ndcg(gains, scores))
    return found


def constants(training, subjects):
    """The slopes and midpoints of `jaxemo.retrieval.ranking`."""

    def logistic(values, truth):
        fit = LogisticRegression(C=1e3).fit(values.reshape(-1, 1), truth.ravel())
        return {"slope": fit.coef_.item(), "midpoint": -fit.intercept_.item() / fit.coef_.item()}

    shown = np.array(list(subjects.values()))
    scale, bias = texts.calibration()
    arrays = jaxemo.index(training).arrays
    columns = [arrays[name] for name in ("vectors", "centre", "distances")]
    kinds, examples = np.nonzero(shown)
    cosines = np.array([ranking.centred_cosines(*columns, columns[0][row]) for row in examples])
    others = np.arange(shown.shape[1])[None] != examples[:, None]
    return {
        "text": logistic(scale * siglip(training, list(subjects)) + bias, shown),
        "example": logistic(cosines[others], shown[kinds][others]),
    }


def main():
    folder = data_folder() / "flickr_ldl"
    photos = datasets.load(folder / "images", folder / "ground_truth.txt")
    head = load_file(weights.folder("resnet") / "model.safetensors")
    pooled = datasets.load(folder / "images", folder / "ground_truth.txt", views="cnn").views["cnn"]
    chances = softmax(pooled @ head["fc.weight"].T + head["fc.bias"], axis=1)
    subjects = {name: chances[:, own].sum(1) > 0.5 for name, own in IMAGENET_CLASSES.items()}

    figures, runs = {}, []
    for seed in range(SPLITS):
        first, second = halves(photos, seed)
        training, held_out = photos.rows(first), photos.rows(second)
        indexes = {
            "fitted": jaxemo.index(held_out, model=jaxemo.fit(training)),
            "zero-shot": jaxemo.index(held_out),
        }
        runs.append(single_emotions(training, held_out, indexes))
        if seed == 0:  # The constants come from this training half, so only its rest is unseen.
            figures["constants"] = constants(training, {k: v[first] for k, v in subjects.items()})
            both = with_subjects(held_out, {k: v[second] for k, v in subjects.items()}, indexes)
            figures["subject and emotion"] = {name: np.mean(each) for name, each in both.items()}
            figures["subject and emotion"]["queries"] = len(both["random"])
    figures["single emotion"] = {
        name: {
            "mean": np.mean([run[name] for run in runs]),
            "std": np.std([np.mean(run[name]) for run in runs], ddof=1),
            **dict(zip(photos.emotions, np.mean([run[name] for run in runs], axis=0), strict=True)),
        }
        for name in runs[0]
    }
    record("search_quality", figures)


if __name__ == "__main__":
    main()
