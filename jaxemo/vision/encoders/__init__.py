"""Pretrained networks as pure JAX functions over their published safetensors.

`siglip` and `resnet` hold the mathematics, `weights` finds the files, `loading` turns them into
parameters, and `precision` picks the type of the matrix products.
"""
