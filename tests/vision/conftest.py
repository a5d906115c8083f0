import numpy as np
import pytest
from PIL import Image

from jaxemo.vision import registry
from tests import tiny_encoders


@pytest.fixture(scope="session")
def tiny_weights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    return {
        "JAXEMO_SIGLIP2": tiny_encoders.write_siglip(folder / "siglip"),
        "JAXEMO_RESNET": tiny_encoders.write_resnet(folder / "resnet"),
    }


@pytest.fixture
def tiny(tiny_weights, monkeypatch):
    """Both encoders are tiny and random, and run in float32."""
    monkeypatch.setenv("JAXEMO_PRECISION", "float32")
    for variable, folder in tiny_weights.items():
        monkeypatch.setenv(variable, str(folder))
    return tiny_weights


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("JAXEMO_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def photos(tmp_path):
    """A folder of six small, different images."""
    folder, random = tmp_path / "photos", np.random.default_rng(0)
    folder.mkdir()
    for number in range(6):
        blobs = Image.fromarray(random.integers(0, 256, (6, 8, 3), np.uint8))
        blobs.resize((80 + number, 60), Image.Resampling.BICUBIC).save(folder / f"{number}.png")
    return folder


@pytest.fixture
def own_views(monkeypatch):
    """Views that a test registers are forgotten after it."""
    views = dict(registry._registered())
    monkeypatch.setattr(registry, "_registered", lambda: views)
