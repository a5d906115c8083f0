"""SigLIP 2's text vectors, and how well images match texts.

JAX is imported only for a text that is not in the cache, so that a repeated query is quick.
"""

from collections.abc import Sequence

import numpy as np

from jaxemo.console import progress
from jaxemo.errors import InputError
from jaxemo.vision.cache import Cache, key_of
from jaxemo.vision.encoders import precision, weights

_VERSION = 1


def embed_texts(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors [len(texts), 768] in the space of the `siglip2` view.

    Texts are lower-cased and cut at 64 tokens, as in training. Each is encoded once, ever.
    """
    if isinstance(texts, str) or not len(texts):
        raise InputError("give a list of one or more texts.")
    source = weights.identity("siglip2")["sha256"], precision.requested()
    keys = {text: key_of("text", _VERSION, *source, text.lower()) for text in texts}
    with Cache() as cache:
        vectors = {text: cache.get_vector(key) for text, key in keys.items()}
        if new := [text for text, vector in vectors.items() if vector is None]:
            from jaxemo.vision.text_tower import encode

            encoded = encode([text.lower() for text in new])
            with progress(encoded, total=len(new), description="Encoding texts") as bar:
                for text, vector in zip(new, bar, strict=True):
                    vectors[text] = vector = vector / np.linalg.norm(vector)
                    cache.put_vector(keys[text], vector)
    return np.array([vectors[text] for text in texts])


def calibration() -> tuple[float, float]:
    """The scale and the bias that turn the cosine of an image and a text into a logit."""
    key = key_of("calibration", weights.identity("siglip2")["sha256"])
    with Cache() as cache:
        if (pair := cache.get_vector(key)) is None:
            from jaxemo.vision.encoders.loading import load_calibration

            pair = np.array(load_calibration(weights.folder("siglip2")), np.float32)
            cache.put_vector(key, pair)
    return float(pair[0]), float(pair[1])


def cosines(images: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """The cosines [N, C] of `siglip2` features [N, W] with unit text vectors [C, W]."""
    # In float64, so that the float32 result does not depend on how many rows came together.
    images, texts = np.asarray(images, np.float64), np.asarray(texts, np.float64)
    lengths = np.linalg.norm(images, axis=-1, keepdims=True)
    return images / np.maximum(lengths, 1e-30) @ texts.T


def match_logits(images: np.ndarray, texts: np.ndarray, scale: float, bias: float) -> np.ndarray:
    """SigLIP's logit [N, C] that each image shows each text; its sigmoid is the model's score."""
    return (scale * cosines(images, texts) + bias).astype(np.float32)
