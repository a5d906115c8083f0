"""Several devices, processes and launched jobs give the results of one device."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import jaxemo

LAUNCH = Path(__file__).parents[2] / "launch"
CONFIG = """
data = "simulated"
methods = ["knn"]
splits = 8
"""
JAXEMO = [sys.executable, "-c", "import sys, jaxemo.cli; sys.exit(jaxemo.cli.main())"]


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = tmp_path_factory.mktemp("parallel") / "c.toml"
    path.write_text(CONFIG)
    jaxemo.sweep(path, path.with_name("single"))
    return path


def assert_same_results(out, config):
    found, expected = (pd.read_csv(f / "results.csv") for f in (out, config.with_name("single")))
    pd.testing.assert_frame_equal(found, expected, atol=1e-5)


def test_two_processes_of_two_devices(config, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    cluster = {"JAXEMO_COORDINATOR": f"127.0.0.1:{port}", "JAXEMO_PROCESSES": "2"}
    cluster |= {"JAX_NUM_CPU_DEVICES": "2", "JAX_PLATFORMS": "cpu"}
    # The coordinator is on this machine, so no proxy may stand between.
    environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    processes = [
        subprocess.Popen(
            [*JAXEMO, "sweep", config, "--out", tmp_path / "out"],
            env=environment | cluster | {"JAXEMO_PROCESS": str(index)},
        )
        for index in range(2)
    ]
    try:
        assert [process.wait(600) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    assert_same_results(tmp_path / "out", config)
    timings = pd.read_csv(tmp_path / "out/timings.csv")
    assert timings["device"].nunique() > 1


def test_the_slurm_launcher_with_local_jobs(config, tmp_path):
    options = ["--out", tmp_path / "out", "--jobs", "2", "--local"]
    subprocess.run([sys.executable, LAUNCH / "slurm.py", config, *options], check=True)
    assert_same_results(tmp_path / "out", config)


@pytest.mark.parametrize(("script", "platform"), [("gpu.sh", "cuda"), ("tpu.sh", "tpu")])
def test_the_accelerator_launchers_call_pip_and_sweep(script, platform, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("python", "jaxemo"):
        (tmp_path / "bin" / program).write_text('#!/bin/sh\necho "$JAX_PLATFORMS $# $*"\n')
        (tmp_path / "bin" / program).chmod(0o755)
    environment = {"PATH": os.environ["PATH"], "VENV": str(tmp_path)}
    printed = subprocess.check_output(
        [LAUNCH / script, "my c.toml", "out"], env=environment, text=True
    )
    install, sweep = printed.splitlines()
    assert "pip install" in install and f"jax[{platform}" in install
    assert sweep == f"{platform},cpu 4 sweep my c.toml --out out"
