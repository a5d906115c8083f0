"""What a stored result records about the software that made it."""

import platform
import subprocess
from importlib.metadata import version
from pathlib import Path

import jaxemo

RECORDED_PACKAGES = ("jax", "jaxlib", "numpy", "numpyro", "optax", "orbax-checkpoint", "pillow")


def package_versions() -> dict[str, str]:
    """The versions that a result depends on."""
    ours = {"jaxemo": jaxemo.__version__, "python": platform.python_version()}
    return ours | {package: version(package) for package in RECORDED_PACKAGES}


def commit() -> str | None:
    """The commit of jaxemo's checkout, ending in `-dirty` if edited; None for an installed copy."""
    root = Path(jaxemo.__file__).parent.parent
    if not (root / ".git").exists():
        return None
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(describe, cwd=root, capture_output=True, text=True).stdout.strip()
    except OSError:
        return None
