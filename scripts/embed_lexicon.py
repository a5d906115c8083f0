"""Write jaxemo/text/word_vectors.npz, by which seed words are widened to similar ones.

    python scripts/embed_lexicon.py      (needs the `peers` extra; about two minutes on a CPU)

The vectors are those of sentence-transformers/all-mpnet-base-v2 (Apache-2.0) for VADER's words and
the names of feelings below, reduced to their leading principal components.
"""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from jaxemo.text import lexicon, plutchik

MODEL = "sentence-transformers/all-mpnet-base-v2"
WIDTH = 96
OUT = Path(lexicon.__file__).with_name("word_vectors.npz")
FEELINGS = """amusement awe contentment excitement nostalgia nostalgic pride shame guilt envy
    jealousy gratitude relief wonder curiosity compassion sympathy empathy longing yearning
    melancholy
    loneliness calm tranquillity anxiety dread disappointment frustration embarrassment remorse
    despair affection tenderness desire confusion suspense inspiration inspired thrill elation
    astonishment revulsion positive negative neutral good bad eerie majestic breathtaking cosy"""
FACES = {":)": "smile", ":d": "laugh", "<3": "love", ":(": "sad", ":o": "surprised", ";)": "wink"}


def main() -> None:
    seeds = [word for words in plutchik.SEEDS.values() for word in words]
    words = sorted({*lexicon.vader(), *seeds, *FEELINGS.split()})
    names = lexicon.emoji_names() | FACES
    words = [word for word in words if word.isalpha() or word in names]
    texts = [names.get(word, word) for word in words]
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)
    order = np.argsort([len(ids) for ids in tokenizer(texts)["input_ids"]], kind="stable")
    vectors = np.empty((len(words), model.config.hidden_size))
    for rows in np.array_split(order, 40):
        batch = tokenizer([texts[row] for row in rows], padding=True, return_tensors="pt")
        with torch.inference_mode():
            states = model(**batch).last_hidden_state
        vectors[rows] = (states * batch["attention_mask"][..., None]).sum(1).numpy()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(0)
    vectors = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:WIDTH].T
    quantised = np.round(127 * vectors / np.abs(vectors).max(1, keepdims=True)).astype(np.int8)
    np.savez_compressed(OUT, words=np.array(words), vectors=quantised)


if __name__ == "__main__":
    main()
