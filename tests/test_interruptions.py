"""The quick form of benchmarks/interruptions.py."""

import pytest

from benchmarks.interruptions import COMMANDS, Trial, full_disk, kills, two_runs


@pytest.mark.parametrize("command", COMMANDS)
def test_a_kill_a_full_disk_and_a_second_run_harm_nothing(command, tmp_path):
    trial = Trial(command, tmp_path, "mean")
    killed = kills(trial, 1)
    assert (killed["killed"], killed["harmed"]) == (1, 0)
    assert trial.recovers()
    full = full_disk(trial, [1000])
    assert (full["clear error"], full["earlier"]) == (1, 1)
    assert two_runs(trial, "cache") == {"statuses": [0, 0], "state": "new"}
