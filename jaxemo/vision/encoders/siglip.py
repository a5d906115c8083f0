"""SigLIP 2 (Tschannen et al. 2025): both towers, for one image or one text.

Parameters are the checkpoint's tensors, nested by the dots in their names. Matrix products run
in the type of the weights, bfloat16 or float32, and everything between them in float32.

Axes: T tokens, W width, H heads.
"""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

Parameters = dict[str, Any]

_NORM_EPSILON = 1e-6


class Encoded(NamedTuple):
    embedding: Array  # [W]: transformers' `pooler_output`, not of unit length
    middle: Array  # [W]: the mean token two thirds of the way up, where style is still plain
    tokens: Array  # [T, W]: the patches as the pooling head sees them


def _product(pattern: str, left: Array, right: Array, dtype: Any) -> Array:
    return jnp.einsum(
        pattern, left.astype(dtype), right.astype(dtype), preferred_element_type=jnp.float32
    )


def _linear(layer: Parameters, x: Array) -> Array:
    return _product("ti,oi->to", x, layer["weight"], layer["weight"].dtype) + layer["bias"][None]


def _norm(layer: Parameters, x: Array) -> Array:
    centred = x - x.mean(-1, keepdims=True)
    scale = jax.lax.rsqrt(jnp.square(centred).mean(-1, keepdims=True) + _NORM_EPSILON)
    return centred * scale * layer["weight"][None] + layer["bias"][None]


def _attention(layer: Parameters, queries: Array, tokens: Array, heads: int) -> Array:
    def by_head(name: str, x: Array) -> Array:
        return _linear(layer[name], x).reshape(len(x), heads, -1).swapaxes(0, 1)

    dtype = layer["q_proj"]["weight"].dtype
    query, key = by_head("q_proj", queries), by_head("k_proj", tokens)
    scores = _product("hqd,hkd->hqk", query * query.shape[-1] ** -0.5, key, dtype)
    weights = jnp.exp(scores - scores.max(-1, keepdims=True))
    mixed = _product("hqk,hkd->hqd", weights, by_head("v_proj", tokens), dtype)
    mixed /= weights.sum(-1, keepdims=True)
    return _linear(layer["out_proj"], mixed.swapaxes(0, 1).reshape(queries.shape))


def _perceptron(layer: Parameters, x: Array) -> Array:
    return _linear(layer["fc2"], jax.nn.gelu(_linear(layer["fc1"], x), approximate=True))


# Its own jit lets the twelve blocks share one trace.
@partial(jax.jit, static_argnames="heads")
def _block(layer: Parameters, x: Array, heads: int) -> Array:
    normed = _norm(layer["layer_norm1"], x)
    x += _attention(layer["self_attn"], normed, normed, heads)
    return x + _perceptron(layer["mlp"], _norm(layer["layer_norm2"], x))


def _transformer(tower: Parameters, x: Array, heads: int) -> list[Array]:
    """The tokens before the first block and after each."""
    states = [x + tower["embeddings"]["position_embedding"]["weight"]]
    # A loop, because a scan would copy each layer's weights out of their stack on every call.
    layers = tower["encoder"]["layers"]
    for depth in range(len(layers)):
        states.append(_block(layers[str(depth)], states[-1], heads))
    return states


def encode_image(tower: Parameters, image: Array, *, heads: int = 12) -> Encoded:
    """What the vision tower makes of RGB [224, 224, 3] in [0, 1]."""
    embedding = tower["embeddings"]["patch_embedding"]
    width, _, side, _ = embedding["weight"].shape
    grid = image.shape[0] // side
    patches = (2 * image - 1).reshape(grid, side, grid, side, 3).transpose(0, 2, 4, 1, 3)
    flat = {**embedding, "weight": embedding["weight"].reshape(width, -1)}
    states = _transformer(tower, _linear(flat, patches.reshape(grid * grid, -1)), heads)
    tokens = _norm(tower["post_layernorm"], states[-1])

    head = tower["head"]
    pooled = _attention(head["attention"], head["probe"][0], tokens, heads)
    pooled += _perceptron(head["mlp"], _norm(head["layernorm"], pooled))
    return Encoded(pooled[0], states[2 * len(states) // 3].mean(0), tokens)


def encode_text(tower: Parameters, tokens: Array, *, heads: int = 12) -> Array:
    """The embedding [W] of one padded text, from its rows [T, W] of the token table."""
    last = _transformer(tower, tokens, heads)[-1][-1:]
    return _linear(tower["head"], _norm(tower["final_layer_norm"], last))[0]


def image_side(tower: Parameters) -> int:
    """The side, in pixels, of the images that a vision tower was trained on."""
    embeddings = tower["embeddings"]
    grid = round(len(embeddings["position_embedding"]["weight"]) ** 0.5)
    return grid * embeddings["patch_embedding"]["weight"].shape[-1]
