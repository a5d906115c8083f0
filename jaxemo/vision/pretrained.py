"""Registry entries for the views that come from pretrained networks."""

from jaxemo.vision import vocabularies
from jaxemo.vision.view import Framing, View

# Each network's own preprocessing, as transformers and timm do it.
_SIGLIP = Framing(224)
_IMAGENET = Framing(224, short_side=235, resample="bicubic")

SIGLIP2 = View(
    "siglip2",
    description="SigLIP 2 image embedding (768)",
    version="1",
    fidelity="faithful",
    framing=_SIGLIP,
    encoder="siglip2",
    default=True,
)

VIEWS = (
    SIGLIP2,
    View(
        "siglip2_mid",
        description="SigLIP 2 mean token after block 8 of 12: style (768)",
        version="1",
        fidelity="faithful",
        framing=_SIGLIP,
        encoder="siglip2",
        default=True,
    ),
    View(
        "siglip2_local",
        description="SigLIP 2 patch tokens (196 x 768)",
        version="1",
        fidelity="faithful",
        framing=_SIGLIP,
        encoder="siglip2",
        local=True,
    ),
    View(
        "attributes",
        description="zero-shot scene attributes, for SUN's detectors (102)",
        version="1",
        fidelity="stand-in",
        encoder="siglip2",
        prompts=vocabularies.ATTRIBUTE_PROMPTS,
    ),
    View(
        "anp",
        description="zero-shot adjective-noun pairs, for SentiBank's (1,200)",
        version="1",
        fidelity="stand-in",
        encoder="siglip2",
        prompts=vocabularies.PAIR_PROMPTS,
    ),
    View(
        "cnn",
        description="ImageNet ResNet-50, for AlexNet's fc7 (2,048)",
        version="1",
        fidelity="stand-in",
        framing=_IMAGENET,
        encoder="resnet",
    ),
    View(
        "cnn_trunk",
        description="its input to the last stage, which cnnr fine-tunes (200,704)",
        version="1",
        fidelity="stand-in",
        framing=_IMAGENET,
        encoder="resnet",
        bulky=True,
    ),
)
