"""Handcrafted image descriptors as pure JAX functions.

Each takes one image, float32 RGB [256, 256, 3] in [0, 1], and composes with `jax.jit` and
`jax.vmap`. `gist` expects the central square of the photo, the others the whole photo squeezed
into the square. `NAME(image)` gives one vector, and `NAME_local(image)` a row per patch, with the
patches in reading order. docs/descriptors.md has the definitions.
"""
