"""The demo: both models on generated paintings, ending in a report."""

from pathlib import Path

import numpy as np

import jaxemo
from jaxemo import datasets, metrics, plots
from jaxemo.console import log
from jaxemo.io.outputs import PathLike, replacing_folder
from jaxemo.io.tables import write_csv
from jaxemo.showcase import paintings, posts

PAINTINGS, HELD_OUT, SHOWN = 160, 32, 8
VIEWS = ("elements", "gist")


def demo(out: PathLike = "jaxemo-demo", seed: int = 0) -> Path:
    """Generate paintings, viewers and posts in `out`, fit both models, and write a report.

    Nothing is downloaded. Returns the path of the report's page.
    """
    with replacing_folder(out, "demo") as folder:
        log.info(f"Painting {PAINTINGS} pictures. Their viewers and posts are simulated.")
        paintings.generate(folder, PAINTINGS, seed)
        model = _fit_and_predict(folder, seed)
        log.info("Finding topics and emotions in the posts.")
        table, topics_model = posts.run(folder, folder / "images", seed)
        index = jaxemo.index(
            table, folder / "index", model=model, topics_model=topics_model, embeddings=False
        )
        title = "Generated paintings, simulated viewers"
        page = jaxemo.report(index, folder / "report", title=title).relative_to(folder)
    log.info(f"Held-out predictions: {Path(out) / 'predictions.png'}\nThe report:")
    return Path(out) / page


def _fit_and_predict(folder: Path, seed: int) -> Path:
    images = folder / "images"
    features = datasets.load(images, folder / "votes.csv", views=VIEWS)
    order = np.random.default_rng(seed).permutation(PAINTINGS)
    held, training = features.rows(order[:HELD_OUT]), features.rows(order[HELD_OUT:])
    model = jaxemo.fit(training, seed=seed).with_images(images)
    model.save(folder / "model")

    prediction = model.predict(held)
    write_csv(prediction.frame(), folder / "predictions.csv")
    votes = np.asarray(held.labels)
    truth = votes / votes.sum(axis=1, keepdims=True)
    guesses = prediction.distribution, np.broadcast_to(model.labels.mean(axis=0), truth.shape)
    ours, baseline = (np.mean(metrics.kl(truth, guess)) for guess in guesses)
    log.info(
        f"KL on {HELD_OUT} held-out paintings: {ours:.2f}; the training mean's: {baseline:.2f}."
    )
    figure = plots.distributions(
        [images / name for name in held.files[:SHOWN]],
        prediction.distribution[:SHOWN],
        prediction.emotions,
        truth[:SHOWN],
        held.files[:SHOWN],
    )
    figure.suptitle("Generated paintings: predicted shares beside simulated viewers' votes")
    plots.save(figure, folder / "predictions.png")
    return folder / "model"
