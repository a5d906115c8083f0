"""Topics and emotions of posts: the Python forms of the `jaxemo topics` commands."""

from jaxemo.topics.building import fit, update
from jaxemo.topics.evaluation import evaluate
from jaxemo.topics.inference import infer, rename, show
from jaxemo.topics.model import TopicModel
from jaxemo.topics.settings import Settings
from jaxemo.topics.storage import load
from jaxemo.topics.summary import summarize

__all__ = [
    "Settings",
    "TopicModel",
    "evaluate",
    "fit",
    "infer",
    "load",
    "rename",
    "show",
    "summarize",
    "update",
]
