#!/usr/bin/env bash
# What gpu.sh and tpu.sh share: accelerator.sh JAX_EXTRA PLATFORM CONFIG.toml DIR
set -euo pipefail
if [ $# -ne 4 ]; then
    echo "usage: launch/gpu.sh CONFIG.toml DIR, or launch/tpu.sh CONFIG.toml DIR" >&2
    exit 2
fi
root=$(cd "$(dirname "$0")/.." && pwd)
venv=${VENV:-$root/.venv-$2}

[ -x "$venv/bin/python" ] || "${PYTHON:-python3}" -m venv "$venv"
"$venv/bin/python" -m pip install --quiet --constraint "$root/constraints.txt" \
    --editable "$root" "jax[$1]"

# Naming the platform makes JAX stop if it finds no accelerator, instead of using the CPU.
JAX_PLATFORMS=$2,cpu exec "$venv/bin/jaxemo" sweep "$3" --out "$4"
