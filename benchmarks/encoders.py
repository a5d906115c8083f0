"""The encoders beside transformers and timm. It needs the `peers` extra.

Both sides are timed from the file to the vector, with weights loaded and no features cached.
"""

import os
import tempfile
from functools import partial

import timm
import torch
import transformers
from PIL import Image

from benchmarks.descriptors import per_image, photos
from benchmarks.harness import record
from jaxemo.runtime import enable_compile_cache
from jaxemo.vision import threads
from jaxemo.vision.encoders import weights
from jaxemo.vision.extraction import extract

TORCH_BATCH = 8
PRECISIONS = ("float32", "bfloat16")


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


def main():
    enable_compile_cache()
    files = photos()
    figures = {
        "peers": {module.__name__: module.__version__ for module in (torch, transformers, timm)},
        "siglip2": encoder_figures(files, "siglip2", siglip_peer),
        "handcrafted_ms": per_image(partial(uncached, files, "handcrafted"))[0],
        "cnn": encoder_figures(files, "cnn", resnet_peer),
    }
    record("encoders", figures)


if __name__ == "__main__":
    main()
