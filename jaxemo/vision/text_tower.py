"""Running SigLIP 2's text tower."""

from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

import jax
import numpy as np
from sentencepiece import SentencePieceProcessor

from jaxemo.errors import InputError
from jaxemo.runtime import enable_compile_cache
from jaxemo.vision import threads
from jaxemo.vision.encoders import loading, siglip
from jaxemo.vision.programs import Loadable, Program, batch_size, compile_program, loadable

_PADDING = 0


def encode(texts: list[str]) -> Iterator[np.ndarray]:
    """Each text's embedding [W], in order."""
    enable_compile_cache()
    source = loadable("siglip2")
    with threads.workers() as pool:
        parsing = pool.submit(_tokenizer, source.folder / "tokenizer.model")
        program, length = _program(source, batch_size())
        tokenizer = parsing.result()

        def encode_batch(batch: list[str]) -> list[np.ndarray]:
            ids = np.full((len(batch), length), _PADDING)
            for row, text in zip(ids, batch, strict=True):
                pieces = [*tokenizer.encode(text)[: length - 1], tokenizer.eos_id()]
                row[: len(pieces)] = pieces
            return program(list(loading.load_token_rows(source.folder, ids)))

        batches = threads.chunks(texts, batch_size())
        for task in threads.ahead(pool.submit(encode_batch, batch) for batch in batches):
            yield from task.result()


# The same vocabulary is published as tokenizer.json, which takes eight times as long to load.
@lru_cache(maxsize=1)
def _tokenizer(path: Path) -> SentencePieceProcessor:
    try:
        return SentencePieceProcessor(model_proto=path.read_bytes())
    except (OSError, RuntimeError) as error:
        raise InputError(f"{path} cannot be read ({error}). Download it again.") from error


@lru_cache(maxsize=1)
def _program(source: Loadable, size: int) -> tuple[Program, int]:
    tower, heads = loading.load_tower(source.folder, "text", source.dtype)
    positions = tower["embeddings"]["position_embedding"]["weight"]
    text = jax.ShapeDtypeStruct(positions.shape, np.float32)
    encode_text = partial(siglip.encode_text, heads=heads)
    return compile_program(encode_text, tower, text, size), len(positions)
