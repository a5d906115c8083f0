import numpy as np
import pytest
from scipy.special import softmax

from jaxemo.io.feature_files import from_arrays


@pytest.fixture(scope="session")
def planted():
    """60 training and 16 test rows. `signal` decides the votes; `noise` is easy to rebuild."""
    random = np.random.default_rng(0)
    causes = random.normal(size=(76, 3))
    signal = causes @ random.normal(size=(3, 8)) + 0.3 * random.normal(size=(76, 8))
    noise = random.normal(size=(76, 2)) @ random.normal(size=(2, 8))
    noise[:, 0] = 7.0
    truth = softmax(1.5 * np.pad(causes, ((0, 0), (0, 1))), axis=1)
    features = from_arrays(
        {
            "files": [f"{row}.jpg" for row in range(76)],
            "noise": noise,
            "signal": 1e3 * signal,
            "labels": random.multinomial(20, truth),
            "emotions": ["awe", "Fear", "joy", "calm"],
        }
    )
    return features.rows(range(60)), features.rows(range(60, 76))
