#!/usr/bin/env bash
# Run a sweep on all NVIDIA GPUs of this machine: launch/gpu.sh CONFIG.toml DIR
# CUDA=cuda13 suits newer drivers, and CUDA_VISIBLE_DEVICES picks the cards.
exec "$(dirname "$0")/accelerator.sh" "${CUDA:-cuda12}" cuda "$@"
