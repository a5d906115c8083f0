import os
import subprocess
import sys

PROGRAM = """
import resource, jax
from jaxemo.runtime import enable_compile_cache

enable_compile_cache()
events = []
jax.monitoring.register_event_listener(lambda event, **_: events.append(event))
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
for room in (100, limits[0], limits[0]):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    jax.clear_caches()
    jax.jit(lambda x: x + 1)(1.0)
    print(sum(event.endswith("cache_hits") for event in events))
"""


def test_a_write_cut_short_leaves_no_entry_and_the_next_run_fills_it(tmp_path):
    environment = {k: v for k, v in os.environ.items() if k != "JAX_COMPILATION_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM],
        env=environment | {"JAXEMO_CACHE": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["0", "0", "1"]
    assert "cache" not in done.stderr
