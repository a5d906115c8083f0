"""Models that each released format wrote, of every method but `cnnr`, whose weights are too big."""

import shutil
from pathlib import Path

import numpy as np

import jaxemo


def test_format_1_models_still_predict_what_they_did(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), tmp_path)
    with np.load(tmp_path / "expected.npz") as expected:
        assert len(expected) == 10
        for method, distribution in expected.items():
            found = jaxemo.predict(tmp_path / "features.npz", tmp_path / method)
            # Two solves that are each within 0.01 of the optimum.
            np.testing.assert_allclose(found.distribution, distribution, atol=0.02, err_msg=method)
