"""Clocks that the benchmarks share."""

import subprocess
import sys
import time
from typing import NamedTuple

# A child starts with its parent's peak memory, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Timed(NamedTuple):
    wall_s: float
    cpu_s: float
    result: object


def timed(work, repeats=1):
    """The fastest of `repeats` calls."""
    runs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        result = work()
        runs.append(Timed(time.perf_counter() - wall, time.process_time() - cpu, result))
    return min(runs, key=lambda run: run.wall_s)


def timed_process(command, **popen):
    """Run a command to its end; `result` is its peak resident memory in MiB."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    return Timed(*map(float, subprocess.check_output(launch, **popen).split()))
