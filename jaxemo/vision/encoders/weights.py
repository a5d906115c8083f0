"""Which weights an encoder has, and where they lie: a pinned download, or the user's folder."""

import os
from pathlib import Path
from typing import NamedTuple

from jaxemo.console import log
from jaxemo.errors import InputError
from jaxemo.vision.cache import Cache, FileState, file_digest


class Published(NamedTuple):
    repository: str
    revision: str
    sha256: str  # of model.safetensors
    files: tuple[str, ...]
    size: str
    variable: str  # names a folder to use instead


PUBLISHED = {
    "siglip2": Published(
        "google/siglip2-base-patch16-224",
        "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
        ("config.json", "model.safetensors", "tokenizer.model"),
        "1.5 GB",
        "JAXEMO_SIGLIP2",
    ),
    "resnet": Published(
        "timm/resnet50.a1_in1k",
        "767268603ca0cb0bfe326fa87277f19c419566ef",
        "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
        ("model.safetensors",),
        "102 MB",
        "JAXEMO_RESNET",
    ),
}


class DownloadError(InputError):
    """The published weights are not on this machine and cannot be fetched."""


def identity(encoder: str) -> dict[str, str]:
    """What a saved model records about the weights in use. It downloads nothing."""
    published, own = PUBLISHED[encoder], _own_folder(encoder)
    if own is not None:
        path = own / "model.safetensors"
        state = FileState(path)
        with Cache() as stored:
            if (digest := stored.get(state.key)) is None:
                digest = file_digest(path)
                if state.settled:
                    stored.put(state.key, digest)
        if digest.hex() != published.sha256:
            return {"model": own.name, "sha256": digest.hex()}
    return {
        "model": published.repository,
        "revision": published.revision,
        "sha256": published.sha256,
    }


def folder(encoder: str) -> Path:
    """The folder that holds the encoder's files, downloading them the first time."""
    published = PUBLISHED[encoder]
    return _own_folder(encoder) or _downloaded(published) or _download(published)


def at_hand(encoder: str) -> bool:
    """Whether the encoder can run without a download."""
    return (_own_folder(encoder) or _downloaded(PUBLISHED[encoder])) is not None


def _own_folder(encoder: str) -> Path | None:
    published = PUBLISHED[encoder]
    if not os.environ.get(published.variable):
        return None
    own = Path(os.environ[published.variable]).expanduser().resolve()
    if missing := [name for name in published.files if not (own / name).is_file()]:
        raise InputError(
            f"{published.variable} names {own}, which has no {missing[0]}. Put "
            f"{', '.join(published.files)} from {published.repository} there, or unset it."
        )
    return own


def _downloaded(published: Published) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    repository, revision = published.repository, published.revision
    paths = [try_to_load_from_cache(repository, f, revision=revision) for f in published.files]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _download(published: Published) -> Path:
    from huggingface_hub import hf_hub_download

    repository, revision = published.repository, published.revision
    log.warning(f"Downloading {repository} ({published.size}) from Hugging Face, once.")
    try:
        paths = [hf_hub_download(repository, f, revision=revision) for f in published.files]
    except Exception as error:  # its HTTP clients' errors share no base class
        reason = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
        raise DownloadError(
            f"{repository} ({published.size}) could not be downloaded: {reason}. "
            "Offline, use --views handcrafted, which needs no download, or set "
            f"{published.variable} to a folder with {', '.join(published.files)}."
        ) from error
    return Path(paths[0]).parent
