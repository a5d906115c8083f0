"""Registry entries for the views that come from pretrained networks."""

from jaxemo.vision.view import View

VIEWS = (
    View(
        "siglip2",
        description="SigLIP 2 image embedding (768)",
        fidelity="faithful",
        encoder="siglip2",
        default=True,
    ),
    View(
        "siglip2_local",
        description="SigLIP 2 patch tokens (196 x 768)",
        fidelity="faithful",
        encoder="siglip2",
        local=True,
    ),
    View(
        "attributes",
        description="zero-shot scene attributes, for SUN's detectors (102)",
        fidelity="stand-in",
        encoder="siglip2",
    ),
    View(
        "anp",
        description="zero-shot adjective-noun pairs, for SentiBank (1,200)",
        fidelity="stand-in",
        encoder="siglip2",
    ),
    View(
        "cnn",
        description="ImageNet ResNet-50, for AlexNet's fc7 (2,048)",
        fidelity="stand-in",
        encoder="resnet",
    ),
)
