"""Each handcrafted descriptor beside its plain form, on decoded photos, in as many threads."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import plain_descriptors
from benchmarks.harness import data_folder, measure, record
from jaxemo.io.images import find_images, read_image
from jaxemo.runtime import enable_compile_cache
from jaxemo.vision import programs, threads
from jaxemo.vision.registry import resolve_views
from jaxemo.vision.squares import square

PHOTOS = 16


def photos():
    return dict(islice(find_images(data_folder() / "flickr_ldl" / "images").items(), PHOTOS))


def per_image(function, repeats=3):
    """Milliseconds per photo, and the result."""
    timing = measure(function, repeats)
    return 1000 * timing.steady / PHOTOS, timing.result


def figures(view):
    squares = [square(read_image(path), view.framing) for path in photos().values()]
    program, plain = programs.program_for((view,)), getattr(plain_descriptors, view.name)
    with ThreadPoolExecutor(threads.WORKERS) as pool, threadpool_limits(1):
        ours, _ = per_image(lambda: list(pool.map(lambda one: program([one]), squares)))
        theirs, _ = per_image(lambda: list(pool.map(lambda x: plain(x / np.float32(255)), squares)))
    return {"ms": ours, "plain_ms": theirs, "speed_up": theirs / ours}


if __name__ == "__main__":
    enable_compile_cache()
    record("descriptors", {view.name: figures(view) for view in resolve_views("handcrafted")})
