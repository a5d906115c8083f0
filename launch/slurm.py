"""Run a sweep as a Slurm job array, one GPU per job. Needs `pip install ".[slurm]"`.

    python launch/slurm.py configs/smoke.toml --out runs/smoke --jobs 8 --partition gpu

The jobs share the output folder and take whichever chunks are free. One that is preempted or runs
out of time is queued again and continues.
"""

import argparse
import sys
from pathlib import Path

import submitit


class Sweep(submitit.helpers.Checkpointable):
    """Being checkpointable is what makes submitit queue a job again."""

    def __call__(self, config: Path, out: Path) -> None:
        import jaxemo

        jaxemo.sweep(config, out)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("config", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="on a file system all nodes share")
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("--gpus", type=int, default=1, help="per job")
    parser.add_argument("--cpus", type=int, default=8, help="per job")
    parser.add_argument("--memory", type=int, default=32, help="GB per job")
    parser.add_argument("--minutes", type=int, default=240, help="per job, before it is requeued")
    parser.add_argument("--partition")
    parser.add_argument("--account")
    parser.add_argument("--local", action="store_true", help="run the jobs here, without Slurm")
    parser.add_argument("--wait", action="store_true", help="return only when all jobs have ended")
    arguments = parser.parse_args()

    from jaxemo import InputError
    from jaxemo.sweeps.config import read_config
    from jaxemo.sweeps.plan import plan

    config, out = arguments.config.resolve(), arguments.out.resolve()
    try:
        chunks = plan(read_config(config))  # A typing mistake should not wait in the queue.
    except InputError as error:
        parser.error(str(error))

    logs = out.with_name(f"{out.name}-logs")
    executor = submitit.AutoExecutor(logs, cluster="local" if arguments.local else "slurm")
    executor.update_parameters(
        name="jaxemo-sweep",
        gpus_per_node=0 if arguments.local else arguments.gpus,
        cpus_per_task=arguments.cpus,
        mem_gb=arguments.memory,
        timeout_min=arguments.minutes,
        slurm_partition=arguments.partition,
        slurm_account=arguments.account,
    )
    count = min(arguments.jobs, len(chunks))
    jobs = executor.map_array(Sweep(), [config] * count, [out] * count)
    print(f"Submitted {', '.join(job.job_id for job in jobs)}; logs in {logs}", file=sys.stderr)
    if arguments.wait or arguments.local:
        for job in jobs:
            job.result()


if __name__ == "__main__":
    main()
