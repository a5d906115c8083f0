"""Joining the other processes of a job, as the environment describes it."""

import os

from jaxemo.errors import InputError


def join(collectives: bool = True) -> None:
    """Start `jax.distributed` if `JAXEMO_COORDINATOR` is set. Call it before any computation.

    `JAXEMO_COORDINATOR=HOST:PORT` needs `JAXEMO_PROCESSES` and this one's `JAXEMO_PROCESS`, from
    0. Process 0 listens on that address alone. `JAXEMO_COORDINATOR=auto` lets JAX find all three
    under Slurm, under MPI or on a TPU pod. Without `collectives`, CPUs open no further ports.
    """
    coordinator = os.environ.get("JAXEMO_COORDINATOR")
    if not coordinator:
        return
    import jax

    if jax.distributed.is_initialized():
        return
    if not collectives:
        jax.config.update("jax_cpu_collectives_implementation", None)
    if coordinator == "auto":
        jax.distributed.initialize()
        return
    count, index = (os.environ.get(name, "") for name in ("JAXEMO_PROCESSES", "JAXEMO_PROCESS"))
    port = coordinator.partition(":")[2].rpartition(":")[2]
    if not (all(map(str.isdecimal, (count, index, port))) and int(index) < int(count)):
        raise InputError(
            "JAXEMO_COORDINATOR must be 'auto', or HOST:PORT with JAXEMO_PROCESSES set to the "
            "number of processes and JAXEMO_PROCESS to this one's, counted from 0."
        )
    jax.distributed.initialize(
        coordinator,
        int(count),
        int(index),
        coordinator_bind_address=coordinator,
        cluster_detection_method="deactivate",
    )
