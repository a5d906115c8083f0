"""The published encoders against transformers and timm, from the file to the vector.

It runs where the `peers` extra is installed, and downloads 1.6 GB once.
"""

import numpy as np
import pytest
import skimage.data
from PIL import Image

from jaxemo.vision import texts
from jaxemo.vision.encoders import weights
from jaxemo.vision.extraction import extract

torch = pytest.importorskip("torch")
timm = pytest.importorskip("timm")
transformers = pytest.importorskip("transformers")

pytestmark = pytest.mark.filterwarnings("ignore")
SIGLIP, RESNET = weights.PUBLISHED["siglip2"], weights.PUBLISHED["resnet"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Photos of several shapes, and one large enough to be decoded at half its size."""
    folder = tmp_path_factory.mktemp("photos")
    for name in ("astronaut", "chelsea", "coffee", "rocket", "retina", "camera"):
        Image.fromarray(getattr(skimage.data, name)()).save(folder / f"{name}.jpg", quality=90)
    Image.fromarray(skimage.data.coffee()[:, 200:450]).save(folder / "tall.png")
    Image.fromarray(skimage.data.coffee()).resize((3301, 2203)).save(folder / "large.jpg")
    return {path.name: path for path in sorted(folder.iterdir())}


@pytest.fixture(scope="module")
def siglip():
    options = {"pretrained_model_name_or_path": SIGLIP.repository, "revision": SIGLIP.revision}
    model = transformers.AutoModel.from_pretrained(**options)
    return model.requires_grad_(False), transformers.AutoProcessor.from_pretrained(**options)


@pytest.fixture(params=["float32", "bfloat16"], autouse=True)
def precision(request, monkeypatch):
    monkeypatch.setenv("JAXEMO_PRECISION", request.param)


def opened(files):
    return [Image.open(path).convert("RGB") for path in files.values()]


def least_cosine(ours, theirs):
    return torch.cosine_similarity(torch.tensor(np.array(ours)), theirs).min().item()


def test_siglip_images(files, siglip):
    model, processor = siglip
    inputs = processor(images=opened(files), return_tensors="pt")
    theirs = model.vision_model(**inputs, output_hidden_states=True)
    ours = extract(files, "siglip2,siglip2_mid").views
    assert least_cosine(ours["siglip2"], theirs.pooler_output) >= 0.999
    assert least_cosine(ours["siglip2_mid"], theirs.hidden_states[8].mean(1)) >= 0.999


def test_siglip_texts(siglip):
    model, processor = siglip
    prompts = ["this is a photo of a misty forest.", "été à paris 🙂", "awe " * 100]
    options = {"padding": "max_length", "max_length": 64, "truncation": True}
    theirs = model.text_model(**processor(text=prompts, return_tensors="pt", **options))
    assert least_cosine(texts.embed_texts(prompts), theirs.pooler_output) >= 0.999
    expected = model.logit_scale.exp().item(), model.logit_bias.item()
    assert texts.calibration() == pytest.approx(expected)


def test_resnet(files):
    name = f"hf-hub:{RESNET.repository}@{RESNET.revision}"
    model = timm.create_model(name, pretrained=True, num_classes=0).eval().requires_grad_(False)
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    theirs = model(torch.stack([prepare(image) for image in opened(files)]))
    assert least_cosine(extract(files, "cnn").views["cnn"], theirs) >= 0.999
