"""From image files to views: the registry, extraction, the encoders and zero-shot emotions.

Importing this package or its `registry` does not import JAX.
"""
