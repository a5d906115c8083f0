"""The quick form of benchmarks/interruptions.py."""

import pytest

from benchmarks.interruptions import COMMANDS, Trial, full_disk, kills, two_runs


@pytest.mark.parametrize("command", COMMANDS)
def test_a_kill_a_full_disk_and_a_second_run_harm_nothing(command, tmp_path):
    trial = Trial(command, tmp_path)
    killed = kills(trial, 1)
    assert (killed["harmed"], killed["recovers"]) == (0, True)
    full = full_disk(trial, [1000])
    assert (full["clear error"], full["earlier"], full["recovers"]) == (1, 1, True)
    assert two_runs(trial, "cache") == {"statuses": [0, 0], "state": "new", "recovers": True}
