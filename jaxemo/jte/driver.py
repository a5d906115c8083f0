"""The loop that all engines share: progress, the stopping rule and checkpoints."""

import hashlib
import os
import time
from pathlib import Path
from typing import Any, Protocol

import jax
import numpy as np
from scipy import sparse

import jaxemo
from jaxemo import devices
from jaxemo.console import log, progress
from jaxemo.errors import InputError
from jaxemo.jte.problem import Estimate

CHECKPOINT_SECONDS = 30.0
KIND = "unfinished fit"


class Engine(Protocol):
    warm_up: int  # The first steps, whose scores say nothing of convergence.
    window: int  # The steps over which a change of score is judged.
    max_steps: int
    leniency: int  # Times the default tolerance, for steps that are long or noisy.

    def start(self) -> Any: ...

    def step(self, state: Any, number: int) -> tuple[Any, float]: ...

    def finish(self, state: Any) -> Estimate: ...


class Checkpoint:
    """The saved state of one run, named by a digest of all that the run depends on.

    Runs can thus share a folder, and changed data can never resume from another run's state.
    """

    def __init__(self, folder: str | os.PathLike[str] | None, *identity: Any) -> None:
        # Orbax would have the processes meet, and their clocks do not agree on when.
        alone = folder is not None and jax.process_count() == 1
        self._path = Path(folder or "") / _digest(identity) if alone else None
        self._due = time.monotonic() + CHECKPOINT_SECONDS

    def load(self) -> list[np.ndarray] | None:
        """The leaves of the tree that was last saved, if any."""
        if self._path is None or not self._path.exists():
            return None
        from jaxemo.io import checkpoints

        try:
            leaves, _ = checkpoints.load(self._path, KIND)
        except InputError:
            log.warning(f"Starting afresh: the checkpoint {self._path} is damaged.")
            return None
        log.info("Resuming an unfinished fit.")
        return [leaves[str(position)] for position in range(len(leaves))]

    def save_if_due(self, tree: Any) -> None:
        if (began := time.monotonic()) >= self._due:
            self.save(tree)
            now = time.monotonic()
            # However large the state, saving takes no more than a tenth of the time.
            self._due = now + CHECKPOINT_SECONDS * max(1, (now - began) / 3)

    def save(self, tree: Any) -> None:
        if self._path is None:
            return
        from jaxemo.io import checkpoints

        leaves = {str(position): leaf for position, leaf in enumerate(jax.tree.leaves(tree))}
        checkpoints.save(self._path, KIND, leaves, {})


def default_tolerance(engine: Engine, tokens: float) -> float:
    """Nats per token and step: a small part of the standard error of the mean log-likelihood."""
    return engine.leniency * float(np.clip(0.2 / np.sqrt(tokens), 1e-4, 2e-3))


def run(
    engine: Engine, tolerance: float, max_steps: int, checkpoint: Checkpoint
) -> tuple[Estimate, bool, int]:
    """The engine's estimate, whether its score settled, and the steps that it took."""
    state, scores = engine.start(), []
    if saved := checkpoint.load():
        templates, structure = jax.tree.flatten(state)
        state = jax.tree.unflatten(structure, map(_like, templates, saved[:-1]))
        scores = saved[-1].tolist()

    def settled() -> bool:
        recent = scores[engine.warm_up :][-engine.window - 1 :]
        return bool(len(recent) > engine.window and np.ptp(recent) < tolerance * engine.window)

    with progress(description="Fitting", unit="step") as bar:
        while len(scores) < max_steps and not settled():
            state, score = engine.step(state, len(scores))
            if not np.isfinite(score):
                raise FloatingPointError("the fit diverged; are the priors or counts extreme?")
            scores.append(score)
            bar.set_postfix_str(f"log-likelihood {score:.4f}", refresh=False)
            bar.update()
            checkpoint.save_if_due((state, np.array(scores)))
    return engine.finish(state), bool(settled()), len(scores)


def _like(template: Any, leaf: np.ndarray) -> Any:
    if isinstance(template, jax.Array):
        return jax.device_put(leaf, template.sharding)
    return np.array(leaf)


def _digest(identity: Any) -> str:
    leaves, structure = jax.tree.flatten(identity)
    setting = jaxemo.__version__, jax.__version__, jax.default_backend(), devices.mesh().size
    digest = hashlib.sha256(repr((setting, structure)).encode())
    for leaf in leaves:
        for part in (leaf.indptr, leaf.indices, leaf.data) if sparse.issparse(leaf) else (leaf,):
            digest.update(repr(np.shape(part)).encode() + np.asarray(part).tobytes())
    return digest.hexdigest()[:24]
