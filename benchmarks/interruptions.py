"""Do outputs survive kills, a full disk and a second run? `python -m benchmarks.interruptions`.

Each command replaces an earlier output, or continues a sweep, in a process of its own. Afterwards
the output must read as exactly the earlier or the new one. JAXEMO_SMALL_DISK may name a folder on
an empty file system of a few MB to fill; without it a limit on file size stands in for a full disk.
"""

import contextlib
import io
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib

from jaxemo import InputError, cli
from jaxemo.io import checkpoints
from jaxemo.io.feature_files import write_features
from jaxemo.io.outputs import DRAFT_PREFIX, current_folder, folder_kind
from jaxemo.sweeps import simulated

COMMANDS = ("fit", "topics fit", "sweep")

# Forking from a server that has imported the libraries puts the kills in jaxemo's own work.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["jax", "pandas", "scipy.special", "orbax.checkpoint.v1"])


def run_command(arguments, environment, largest_file, report):
    os.environ.update(environment)
    if largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    sys.stdout = sys.stderr = printed = io.StringIO()
    status = cli.main(arguments)
    report.send(printed.getvalue()[-4000:])
    sys.exit(status)


class Trial:
    """One command, with its inputs in `folder`, and what its output must read as."""

    def __init__(self, command, folder, method):
        self.command, self.folder, self.method = command, folder, method
        self.count, self.latest = 0, None
        write_features(simulated.features(), folder / "f.npz")
        simulated.posts().to_csv(folder / "posts.csv", index=False)
        (folder / "sweep.toml").write_text(f'data = "f.npz"\nmethods = "{method}"\nsplits = 24')
        self.earlier = folder / "earlier"
        if command != "sweep":
            assert self.finish(self.start(self.earlier, earlier=True))[0] == 0
        start = time.perf_counter()
        assert self.finish(self.start(folder / "new"))[0] == 0
        self.seconds = time.perf_counter() - start
        self.states = {self.read(self.earlier): "earlier", self.read(folder / "new"): "new"}
        assert len(self.states) == 2

    def start(self, out, earlier=False, largest_file=None, cache="cache"):
        inputs = {
            "fit": ["f.npz", "--method", self.method, *["--views", "noise"] * earlier],
            "topics fit": ["posts.csv", "--topics", "3", "--seed", str(int(earlier))],
            "sweep": ["sweep.toml"],
        }[self.command]
        arguments = [*self.command.split(), self.folder / inputs[0], *inputs[1:], "--out", out]
        ours, theirs = PROCESSES.Pipe()
        environment = {"JAXEMO_CACHE": str(self.folder / cache)}
        process = PROCESSES.Process(
            target=run_command, args=(list(map(str, arguments)), environment, largest_file, theirs)
        )
        process.start()
        process.report = ours
        return process

    def finish(self, process):
        """The exit status, and what the process printed."""
        process.join()
        with process.report, contextlib.suppress(EOFError):
            return process.exitcode, process.report.recv()
        return process.exitcode, ""

    def fresh_output(self, parent=None):
        """A path in a new folder, holding the earlier output if the command has one."""
        self.count += 1
        out = (parent or self.folder) / f"trial-{self.count}" / "out"
        out.parent.mkdir()
        self.latest = out
        return shutil.copytree(self.earlier, out) if self.earlier.exists() else out

    def read(self, out):
        if self.command == "sweep":
            results = out / "results.csv"
            return results.read_bytes() if results.exists() else None
        return joblib.hash(checkpoints.load(out, folder_kind(current_folder(out))))

    def state(self, out):
        try:
            return self.states.get(self.read(out), "harmed")
        except InputError:
            return "harmed"

    def recovers(self, cache="cache"):
        """Whether repeating the latest run ends quietly with the output of an unbroken run."""
        status, printed = self.finish(self.start(self.latest, cache=cache))
        return status == 0 and "Warning" not in printed and self.state(self.latest) == "new"


def kills(trial, count, seed=0):
    """Kill runs: half anywhere, and half just after the output begins to be written."""
    draw, outcomes = random.Random(seed), Counter()
    out = None
    while outcomes["killed"] < count and outcomes["ended first"] < 5 * count + 5:
        # A sweep is killed again and again until it ends; a fit starts over.
        if out is None or trial.state(out) != "earlier":
            out = trial.fresh_output()
        before = _written(out)
        process = trial.start(out)
        if outcomes["killed"] % 2:
            process.join(draw.uniform(0, trial.seconds))
        else:
            while process.is_alive() and _written(out) <= before:
                time.sleep(0.002)
            process.join(draw.uniform(0, 0.05))
        process.kill()
        was_killed = trial.finish(process)[0] == -signal.SIGKILL
        outcomes["killed" if was_killed else "ended first"] += 1
        outcomes["killed while writing"] += was_killed and _written(out) > before
        outcomes[trial.state(out)] += 1
    return {"harmed": 0, **outcomes}


def _written(out):
    return {*out.parent.glob(f"{DRAFT_PREFIX}*"), *out.glob("chunks/*.json")}


def full_disk(trial, rooms, small_disk=None):
    """Run with each number of bytes of room."""
    outcomes = Counter()
    for room in rooms:
        out = trial.fresh_output(small_disk)
        if small_disk:
            ballast = out.parent / "ballast"
            ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
        status, printed = trial.finish(trial.start(out, largest_file=None if small_disk else room))
        is_clear = status == 1 and "Traceback" not in printed and "jaxemo: [Errno" in printed
        outcomes["fitted in" if status == 0 else "clear error" if is_clear else "unclear"] += 1
        outcomes[trial.state(out)] += 1
        if small_disk:
            ballast.unlink()
    return {"harmed": 0, "unclear": 0, **outcomes}


def two_runs(trial, cache):
    """Two runs at once into one folder, and on one cache."""
    out = trial.fresh_output()
    processes = [trial.start(out, cache=cache) for _ in range(2)]
    statuses = [trial.finish(process)[0] for process in processes]
    return {"statuses": statuses, "state": trial.state(out)}


def main():
    from benchmarks.harness import record

    small_disk = os.environ.get("JAXEMO_SMALL_DISK")
    figures = {"full disk by": "a small file system" if small_disk else "a limit on file size"}
    rooms = (0, 8192, 20480) if small_disk else (0, 300, 1000)
    for command in COMMANDS:
        with TemporaryDirectory() as folder, TemporaryDirectory(dir=small_disk) as small:
            trial = Trial(command, Path(folder), "wmmssl-paper")
            figures[command] = {
                "kills": kills(trial, 20) | {"recovers": trial.recovers()},
                "full disk": full_disk(trial, rooms, small_disk and Path(small))
                | {"recovers": trial.recovers()},
                "two runs": two_runs(trial, "empty cache")
                | {"recovers": trial.recovers("empty cache")},
            }
    record("interruptions", figures)


if __name__ == "__main__":
    main()
