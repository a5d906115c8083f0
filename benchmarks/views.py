"""Extraction beside its peers, on real photos. It needs the `peers` extra.

Encoders are timed from the file to the vector, with weights loaded and nothing cached.
Descriptors are timed on decoded squares, with the same number of threads on both sides.
"""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

import numpy as np
import timm
import torch
import transformers
from PIL import Image
from threadpoolctl import threadpool_limits

from benchmarks import plain_descriptors
from benchmarks.harness import data_folder, measure, record
from jaxemo.io.images import find_images, read_image
from jaxemo.vision import programs, threads
from jaxemo.vision.encoders import weights
from jaxemo.vision.extraction import extract
from jaxemo.vision.registry import resolve_views
from jaxemo.vision.squares import square

PHOTOS = 48
TORCH_BATCH = 8
PRECISIONS = ("float32", "bfloat16")


def per_image(function, repeats=3):
    """Milliseconds, and the result."""
    timing = measure(function, repeats)
    return 1000 * timing.steady / PHOTOS, timing.result


def uncached(files, views, precision="bfloat16"):
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(JAXEMO_CACHE=cache, JAXEMO_PRECISION=precision)
        return extract(files, views).views


def siglip_peer(dtype):
    folder = weights.folder("siglip2")
    model = transformers.SiglipVisionModel.from_pretrained(folder, dtype=dtype)
    published = weights.PUBLISHED["siglip2"]
    prepare = transformers.AutoImageProcessor.from_pretrained(
        published.repository, revision=published.revision
    )
    return lambda images: model(prepare(images, return_tensors="pt").pixel_values.to(dtype))[1]


def resnet_peer(dtype):
    published = weights.PUBLISHED["resnet"]
    name = f"hf-hub:{published.repository}@{published.revision}"
    model = timm.create_model(name, pretrained=True, num_classes=0).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    layout = {"dtype": dtype, "memory_format": torch.channels_last}
    model.to(**layout)
    return lambda images: model(torch.stack([prepare(image) for image in images]).to(**layout))


@torch.inference_mode()
def through_torch(encode, files):
    images = (Image.open(path).convert("RGB") for path in files.values())
    return torch.cat([encode(batch).float() for batch in threads.chunks(images, TORCH_BATCH)])


def encoder_figures(files, view, peer):
    figures, vectors = {}, {}
    for precision in PRECISIONS:
        encode = peer(getattr(torch, precision))
        theirs, vectors[precision] = per_image(partial(through_torch, encode, files), 2)
        ours, found = per_image(partial(uncached, files, view, precision), 2)
        cosines = torch.cosine_similarity(torch.tensor(found[view]), vectors["float32"])
        figures[precision] = {"ms": ours, "torch_ms": theirs, "least_cosine": cosines.min()}
    return figures


def descriptor_figures(files, view):
    squares = [square(read_image(path), view.framing) for path in files.values()]
    program, plain = programs.program_for((view,)), getattr(plain_descriptors, view.name)
    with ThreadPoolExecutor(threads.WORKERS) as pool, threadpool_limits(1):
        ours, _ = per_image(lambda: list(pool.map(lambda one: program([one]), squares)))
        theirs, _ = per_image(
            lambda: list(pool.map(lambda one: plain(one / np.float32(255)), squares)), 1
        )
    return {"ms": ours, "plain_ms": theirs, "speed_up": theirs / ours}


def main():
    files = dict(islice(find_images(data_folder() / "flickr_ldl" / "images").items(), PHOTOS))
    figures = {
        "peers": {module.__name__: module.__version__ for module in (torch, transformers, timm)},
        "descriptors": {v.name: descriptor_figures(files, v) for v in resolve_views("handcrafted")},
        "handcrafted_ms": per_image(partial(uncached, files, "handcrafted"))[0],
        "siglip2": encoder_figures(files, "siglip2", siglip_peer),
        "cnn": encoder_figures(files, "cnn", resnet_peer),
    }
    record("views", figures)


if __name__ == "__main__":
    main()
