"""Test images spread over devices and processes get the single device's answer."""

import os
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import jaxemo
from jaxemo.io.feature_files import write_features

MAIN = "import jax, jaxemo.cli; assert (jaxemo.cli.main(), jax.device_count()) == (0, 4)"


@pytest.mark.parametrize("processes", [1, 2])
def test_four_devices_agree_with_one(processes, planted, tmp_path):
    train, _ = planted
    model = jaxemo.fit(train.rows(range(40)), method="wmmssl-paper", out=tmp_path / "model")
    write_features(train, tmp_path / "f.npz")
    # The coordinator is on this machine, so no proxy may stand between.
    environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    environment |= {"JAX_NUM_CPU_DEVICES": str(4 // processes), "JAX_PLATFORMS": "cpu"}
    if processes > 1:
        with socket.create_server(("127.0.0.1", 0)) as free:
            coordinator = f"127.0.0.1:{free.getsockname()[1]}"
        environment |= {"JAXEMO_COORDINATOR": coordinator, "JAXEMO_PROCESSES": "2"}
    command = [sys.executable, "-c", MAIN, "predict", "f.npz", "--model", "model", "--out"]
    running = [
        subprocess.Popen(
            [*command, f"{index}.csv"],
            cwd=tmp_path,
            env=environment | {"JAXEMO_PROCESS": str(index)},
        )
        for index in range(processes)
    ]
    try:
        expected = jaxemo.predict(train, model).distribution
        assert [process.wait(600) for process in running] == [0] * processes
    finally:
        for process in running:
            process.kill()
    for index in range(processes):
        spread = pd.read_csv(tmp_path / f"{index}.csv", index_col="file")
        np.testing.assert_allclose(spread, expected, atol=1e-4)
