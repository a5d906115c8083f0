"""Posts spread over four devices in two processes give the result of one device."""

import os
import socket
import subprocess
import sys

import jax
import numpy as np

from jaxemo import jte
from jaxemo.jte import variational

OPTIONS = {"components": 5, "learn_corpus": True, "learn_mapping": True, "coupled": False}
WORKER = f"""
import sys, jax, numpy as np
address, number, folder = sys.argv[1:]
jax.distributed.initialize(
    address, 2, int(number), coordinator_bind_address=address, cluster_detection_method="deactivate"
)
from jaxemo import jte
jte.variational.EAGER_CELLS = 0
assert jax.device_count() == 4
counts = dict(np.load(folder + "/counts.npz"))
fitted = jte.fit(jax.random.key(0), counts, **{OPTIONS})
inferred = jte.infer(fitted, counts)
np.savez(f"{{folder}}/{{number}}.npz", fitted.mixtures, fitted.words["text"], inferred)
"""


def test_two_processes_of_two_devices(plant, tmp_path, monkeypatch):
    counts = {name: matrix.toarray() for name, matrix in plant(posts=301).counts.items()}
    np.savez(tmp_path / "counts.npz", **counts)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    # The coordinator is on this machine, so no proxy may stand between.
    environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    environment |= {"JAX_NUM_CPU_DEVICES": "2", "JAX_PLATFORMS": "cpu"}
    workers = [
        subprocess.Popen([sys.executable, "-c", WORKER, address, number, tmp_path], env=environment)
        for number in "01"
    ]
    try:
        assert [worker.wait(600) for worker in workers] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()
    monkeypatch.setattr(variational, "EAGER_CELLS", 0)
    fitted = jte.fit(jax.random.key(0), counts, **OPTIONS)
    expected = fitted.mixtures, fitted.words["text"], jte.infer(fitted, counts)
    for number in "01":
        with np.load(tmp_path / f"{number}.npz") as found:
            for theirs, ours in zip(found.values(), expected, strict=True):
                np.testing.assert_allclose(theirs, ours, atol=1e-4)
