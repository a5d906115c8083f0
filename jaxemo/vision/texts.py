"""SigLIP 2's text tower behind the cache, and how well images match texts."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import jax
import numpy as np

from jaxemo.console import progress
from jaxemo.errors import InputError
from jaxemo.vision import threads
from jaxemo.vision.cache import Cache, key_of
from jaxemo.vision.encoders import loading, siglip, weights
from jaxemo.vision.encoders.precision import product_type
from jaxemo.vision.programs import Loadable, Program, batch_size, compile_program, loadable

_VERSION = 1


def embed_texts(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors [len(texts), 768] in the space of the `siglip2` view.

    Texts are lower-cased and cut at 64 tokens, as in training. Each is encoded once, ever.
    """
    if isinstance(texts, str) or not len(texts):
        raise InputError("give a list of one or more texts.")
    digest, dtype = weights.identity("siglip2")["sha256"], product_type()
    keys = {text: key_of("text", _VERSION, digest, dtype, text.lower()) for text in texts}
    with Cache() as cache:
        vectors = {text: cache.get_vector(key) for text, key in keys.items()}
        if new := [text for text, vector in vectors.items() if vector is None]:
            encoded = _encode(new, loadable("siglip2"))
            with progress(
                encoded, total=len(new), description="Encoding texts", unit="text"
            ) as bar:
                for text, vector in zip(new, bar, strict=True):
                    vectors[text] = vector = vector / np.linalg.norm(vector)
                    cache.put_vector(keys[text], vector)
    return np.array([vectors[text] for text in texts])


def calibration() -> tuple[float, float]:
    """The scale and the bias that turn the cosine of an image and a text into a logit."""
    key = key_of("calibration", weights.identity("siglip2")["sha256"])
    with Cache() as cache:
        if (pair := cache.get_vector(key)) is None:
            pair = np.array(loading.load_calibration(weights.folder("siglip2")), np.float32)
            cache.put_vector(key, pair)
    return float(pair[0]), float(pair[1])


def cosines(images: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """The cosines [N, C] of `siglip2` features [N, W] with unit text vectors [C, W]."""
    # In float64, so that the float32 result does not depend on how many rows came together.
    images, texts = np.asarray(images, np.float64), np.asarray(texts, np.float64)
    lengths = np.linalg.norm(images, axis=-1, keepdims=True)
    return np.einsum("nw,cw->nc", images / np.maximum(lengths, 1e-30), texts, optimize=True)


def match_logits(images: np.ndarray, texts: np.ndarray, scale: float, bias: float) -> np.ndarray:
    """SigLIP's logit [N, C] that each image shows each text; its sigmoid is the model's score."""
    return (scale * cosines(images, texts) + bias).astype(np.float32)


def _encode(texts: list[str], source: Loadable) -> Iterator[np.ndarray]:
    from tokenizers import Tokenizer

    folder = source.folder
    with threads.workers() as pool:
        parsing = pool.submit(Tokenizer.from_file, str(folder / "tokenizer.json"))
        program, length = _text_program(source, batch_size())
        try:
            tokenizer = parsing.result()
        except Exception as error:  # tokenizers raises a bare Exception
            raise InputError(f"{folder / 'tokenizer.json'} cannot be read: {error}.") from error
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(length=length, pad_id=0)

        def encode(batch: list[str]) -> list[np.ndarray]:
            ids = [tokenizer.encode(text.lower()).ids for text in batch]
            return program(list(loading.load_token_rows(folder, np.array(ids))))

        batches = threads.chunks(texts, batch_size())
        for task in threads.ahead(pool.submit(encode, batch) for batch in batches):
            yield from task.result()


@lru_cache(maxsize=1)
def _text_program(source: Loadable, size: int) -> tuple[Program, int]:
    tower, heads = loading.load_tower(source.folder, "text", source.dtype)
    positions = tower["embeddings"]["position_embedding"]["weight"]
    text = jax.ShapeDtypeStruct(positions.shape, np.float32)
    encode = partial(siglip.encode_text, heads=heads)
    return compile_program(encode, tower, text, size), len(positions)
