#!/usr/bin/env bash
# Run a sweep on all chips of this TPU VM: launch/tpu.sh CONFIG.toml DIR
# On a pod, run it on every worker with JAXEMO_COORDINATOR=auto and DIR on a shared file system.
exec "$(dirname "$0")/accelerator.sh" tpu tpu "$@"
