"""Whether the emotions mean something, on mvsa: python -m benchmarks.jte_quality

The probe is that of `topics evaluate`; here near-copies of an image also share a fold. Fitting sees
no label, but jaxemo's constants were chosen on the even-numbered groups of posts, so the other half
is also scored by itself.
"""

import jax
import numpy as np

from benchmarks.harness import data_folder, record
from benchmarks.jte_scale import counted, draw
from jaxemo import jte, topics
from jaxemo.io.feature_files import read_features
from jaxemo.io.posts import read_posts
from jaxemo.topics.evaluation import duplicate_groups, probe_accuracy

SAME_IMAGE = 0.97  # Cosine.


def sentiments():
    posts = read_posts(data_folder() / "mvsa/posts.csv")
    features = read_features(data_folder() / "mvsa/views.npz")
    assert features.files == posts.image_names
    unit = features.views["siglip2"] / np.linalg.norm(features.views["siglip2"], axis=1)[:, None]
    groups = duplicate_groups(posts, list((unit @ unit.T > SAME_IMAGE).argmax(1)))
    text, image = (posts.table[f"{part}_sentiment"].to_numpy(str) for part in ("text", "image"))
    agreed = np.where((image == "neutral") | (image == text), text, "")
    labels = {"text": text, "image": image, "post": np.where(text == "neutral", image, agreed)}
    shares = {name: np.unique(y[y != ""], return_counts=True)[1] for name, y in labels.items()}
    figures = {"majority": {name: sizes.max() / sizes.sum() for name, sizes in shares.items()}}
    for modality in ("text", "vision", "joint"):
        model = topics.fit(posts, features=features, modality=modality)
        found = topics.infer(posts, model, features=features).filter(regex="^emotion_").to_numpy()
        for part, chosen in (("all", groups >= 0), ("untouched half", groups % 2 == 1)):
            figures[f"{modality}, {part}"] = {
                name: probe_accuracy(found[rows], y[rows], groups[rows])
                for name, y in labels.items()
                for rows in [chosen & (y != "")]
            }
    return figures


def planted_numbers():
    found, rng = {}, np.random.default_rng(0)
    for planted, length in ((4, 10), (8, 8), (15, 60), (30, 20)):
        mixtures = rng.dirichlet(np.full(planted, 0.1), 2000)
        tokens = draw(rng, mixtures, rng.dirichlet(np.full(1000, 0.05), planted), length)
        counts = {"text": counted(tokens, 1000)}
        found[f"{planted} in posts of {length}"] = jte.choose_components(jax.random.key(0), counts)
    return found


if __name__ == "__main__":
    record("jte_quality", {"probe": sentiments(), "auto": planted_numbers()})
