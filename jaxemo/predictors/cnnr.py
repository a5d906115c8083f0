"""CNNR (Peng et al., 2015): a pretrained CNN fine-tuned to regress the votes, with Euclidean loss.

ResNet-50's last stage, which has 15 of its 23.5 million weights, is trained with a linear output
per emotion. The stages below stay frozen, so the view `cnn_trunk` computes them once per image.
The output layer starts from ridge regression, because a random one would spoil the pretrained
weights in the few epochs that several hundred images allow.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from jaxemo.console import progress
from jaxemo.errors import InputError
from jaxemo.predictors import validation
from jaxemo.predictors.contract import Estimate, Fitted, Training
from jaxemo.predictors.settings import setting
from jaxemo.vision.encoders import loading, resnet, weights

BATCH = 32
MOST_EPOCHS = 4
DECAY = 0.7  # Of the learning rate, per epoch.
# Relative to the mean eigenvalue of the features' Gram matrix.
RIDGES = np.logspace(-2, 3, 21)


@dataclass(frozen=True)
class Settings:
    epochs: int | None = setting(None, 1)
    learning_rate: float = setting(1e-3, above=True)
    smoothing: float | None = setting(None, 0, 1)  # The training mean's share of a prediction.


class Network(NamedTuple):
    stage: resnet.Stage
    weight: Array  # [channels, L]
    bias: Array  # [L]


def fit(key: Array, training: Training, settings: Settings) -> Fitted:
    """Train on four fifths of the images, and keep the epoch that does best on the others."""
    (trunks,), labels = training.views, training.labels
    pictured = np.flatnonzero(~np.isnan(trunks[:, 0]))
    if not len(pictured):
        raise InputError("cnnr learns from pixels, and none of the labelled posts has an image.")
    split_key, order_key = jax.random.split(key)
    kept, held = (pictured[part] for part in validation.folds(split_key, len(pictured), 500)[0])
    stage = loading.load_resnet(weights.folder("resnet")).stages[-1]
    pooled = _pool_all(stage, trunks, np.arange(len(trunks)))
    start = Network(stage, *_ridge(pooled[kept], labels[kept]))

    epochs = settings.epochs or MOST_EPOCHS
    run = _epochs(order_key, start, trunks, labels, kept, settings.learning_rate)
    with progress(islice(run, epochs), total=epochs, description="Fine-tuning") as bar:
        networks = deque(bar, maxlen=1 if settings.epochs else None)
    candidates = np.array([_distribution(network, trunks, held) for network in networks])
    best, smoothing = validation.best_candidate(
        labels[held], candidates, labels[kept].mean(0), settings.smoothing
    )
    network = networks[best]
    # Training again on all images would double the time. Most of what the held-out ones would
    # teach is how they move the ridge regression, so the output layer is moved by that.
    weight, bias = _ridge(pooled[pictured], labels[pictured])
    return {
        "stage": [[list(layer) for layer in block if layer] for block in network.stage],
        "weight": network.weight + weight - start.weight,
        "bias": network.bias + bias - start.bias,
        "mean": labels.mean(0),
        "chosen": {
            "epochs": np.array(settings.epochs or best + 1),
            "smoothing": np.array(smoothing),
        },
    }


def predict(fitted: Fitted, views: list[np.ndarray]) -> Estimate:
    """A post without an image gets the training mean."""
    layers = ([resnet.Convolution(*layer) for layer in block] for block in fitted["stage"])
    stage = tuple(resnet.Block(*block) for block in layers)
    network = jax.device_put(Network(stage, fitted["weight"], fitted["bias"]))
    found = _distribution(network, views[0], np.arange(len(views[0])))
    found += fitted["chosen"]["smoothing"] * (fitted["mean"] - found)
    return Estimate(np.where(np.isnan(views[0][:, :1]), fitted["mean"], found))


def _ridge(features: np.ndarray, labels: np.ndarray) -> tuple[Array, Array]:
    """The weight and bias of ridge regression, its penalty chosen by leaving one out."""
    centre, mean = features.mean(0), labels.mean(0)
    left, singular, right = np.linalg.svd(features - centre, full_matrices=False)
    projected, energy = left.T @ (labels - mean), singular**2

    def left_out_error(penalty: float) -> float:
        kept = energy / (energy + penalty)
        freedom = np.maximum(1 - 1 / len(labels) - left**2 @ kept, 1e-6)
        return np.square((labels - mean - left * kept @ projected) / freedom[:, None]).sum()

    penalty = min(RIDGES * energy.mean() + 1e-12, key=left_out_error)
    weight = right.T * (singular / (energy + penalty)) @ projected
    return jnp.asarray(weight, jnp.float32), jnp.asarray(mean - centre @ weight, jnp.float32)


def _epochs(
    key: Array,
    network: Network,
    trunks: np.ndarray,
    labels: np.ndarray,
    rows: np.ndarray,
    learning_rate: float,
) -> Iterator[Network]:
    """The network after each pass over `rows`, without end."""
    state = optax.lamb(learning_rate).init(network)
    for epoch in count():
        order_key, rate = jax.random.fold_in(key, epoch), learning_rate * DECAY**epoch
        network = jax.tree.map(jnp.copy, network)  # A step overwrites its input.
        for batch in _batches(rows[validation.shuffled(order_key, len(rows))]):
            network, state = _step(network, state, trunks[batch], labels[batch], rate)
            jax.block_until_ready(network)  # Or every batch of an epoch would wait in memory.
        yield network


@jax.jit(donate_argnames=("network", "state"))
def _step(
    network: Network, state: optax.OptState, trunks: Array, labels: Array, learning_rate: float
) -> tuple[Network, optax.OptState]:
    def loss(network: Network) -> Array:
        outputs = _pool(network.stage, trunks) @ network.weight + network.bias[None]
        return optax.l2_loss(outputs, labels).sum(1).mean()

    # LAMB moves each tensor in proportion to its size, and their sizes differ a thousandfold.
    updates, state = optax.lamb(learning_rate).update(jax.grad(loss)(network), state, network)
    return optax.apply_updates(network, updates), state


@jax.jit
def _pool(stage: resnet.Stage, trunks: Array) -> Array:
    channels = stage[0].reduce.kernel.shape[2]
    side = round((trunks.shape[1] / channels) ** 0.5)
    return resnet.top(stage, trunks.reshape(-1, side, side, channels))


def _pool_all(stage: resnet.Stage, trunks: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.vstack([np.asarray(_pool(stage, trunks[b])) for b in _batches(rows)])[: len(rows)]


def _distribution(network: Network, trunks: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """As in the paper, negative outputs count as zero and the rest are scaled to sum to 1."""
    pooled = _pool_all(network.stage, trunks, rows)
    outputs = np.maximum(pooled @ np.asarray(network.weight) + np.asarray(network.bias), 1e-9)
    return outputs / outputs.sum(1, keepdims=True)


def _batches(rows: np.ndarray) -> np.ndarray:
    """[steps, BATCH]; the last one is filled up from the start, so that one shape is compiled."""
    return np.resize(rows, (-(-len(rows) // BATCH), BATCH))
