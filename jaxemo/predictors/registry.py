"""The methods by name. It imports none of them, so that `--help` stays instant."""

import importlib
from types import ModuleType
from typing import NamedTuple

from jaxemo.errors import unknown


class Method(NamedTuple):
    module: str
    description: str
    # Views that it needs in place of the user's. They come from images only.
    own_views: tuple[str, ...] = ()

    def implementation(self) -> ModuleType:
        return importlib.import_module(f"jaxemo.predictors.{self.module}")


DEFAULT_METHOD = "guided"
METHODS = {
    "guided": Method("guided", "WMMSSL guided by a kernel model of the votes"),
    "wmmssl": Method("wmmssl_tuned", "WMMSSL with α, β and the views' weights tuned"),
    "wmmssl-paper": Method("wmmssl_paper", "WMMSSL with the paper's α and β"),
    "ssl": Method("ssl_single", "shared sparse learning on the best view"),
    "ssl-early": Method("ssl_early", "shared sparse learning on joined views"),
    "ssl-late": Method("ssl_late", "shared sparse learning per view, then averaged"),
    "cnnr": Method("cnnr", "a ResNet-50 fine-tuned on the votes", own_views=("cnn_trunk",)),
    "svr": Method("svr", "support vector regression for each emotion"),
    "knn": Method("knn", "the votes of the nearest training images"),
    "probe": Method("probe", "a linear softmax model"),
    "mean": Method("mean", "the training mean, whatever the image"),
}
# It needs no training, so only `predict` without a model chooses it.
ZERO_SHOT = Method("zero_shot", "SigLIP 2 scores for the emotions' names")


def find(name: str) -> Method:
    if name == "zero-shot":
        return ZERO_SHOT
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]
