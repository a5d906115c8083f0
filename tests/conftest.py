import gc
import os
import tempfile
from pathlib import Path

import jax
import pytest

# Tracing makes many objects and little garbage.
gc.set_threshold(200_000, 20, 20)
jax.config.update("jax_numpy_rank_promotion", "raise")
# Most of the tests' time is compilation, which these halve. Later releases lack the first flag.
if jax.__version_info__ < (0, 11):
    os.environ.setdefault(
        "XLA_FLAGS", "--xla_cpu_use_fusion_emitters=false --xla_backend_optimization_level=1"
    )


@pytest.fixture(scope="session", autouse=True)
def private_cache():
    """Keep the tests out of the user's cache, and the user's cache out of the tests."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAXEMO_CACHE", folder)
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    folder = os.environ.get("JAXEMO_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set JAXEMO_DATA to the folder of data sets")
    return Path(folder).resolve()
