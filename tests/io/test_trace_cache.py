import jax
import numpy as np

from jaxemo.io.trace_cache import traced_once


def test_a_program_is_traced_once_for_each_name_and_shape():
    shapes = []

    def double(x):
        shapes.append(x.shape)
        return 2 * x

    for name, size in [("double", 2), ("double", 2), ("double", 3), ("twice", 2)]:
        example = jax.ShapeDtypeStruct((size,), np.float32)
        program = traced_once(lambda x: double(x), name, example)
        assert program(np.ones(size, np.float32)).tolist() == [2] * size
    assert shapes == [(2,), (3,), (2,)]
