"""Every command and its Python function, on a small input, a usual one and ten times that.

    python benchmarks/wide.py [CASE...] [--cpu] [--cached]

A command's time runs from starting Python to having written everything. Its first run has an empty Numba
cache. A function is timed in a session that has called it once, from its files to its result, which is not
written; so `fit` leaves out the posteriors and cross-validation that its report needs. Memory is the peak of
the largest process. The case `benchmark` needs Omniglot.
"""

import argparse
import json
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from wide_cases import CASES

HEADER = ("command", "input", "first run, s", "cached, s", "peak, MB", "Python, s", "peak, MB")


def megabytes(usage):
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def inputs(case, size, home):
    return home / f"{case.inputs}-{size}"


def prepare(name, home):
    """Write a case's inputs. This has a process of its own, as a child inherits its parent's peak memory."""
    import wide_inputs

    case = CASES[name]
    for size in case.sizes:
        folder = inputs(case, size, Path(home))
        if not folder.exists():
            folder.mkdir()
            getattr(wide_inputs, case.inputs)(folder, size)


def call(name, home):
    """Print the seconds, CPU seconds and peak memory of a case's Python call at each size."""
    import inducta

    case, figures = CASES[name], []
    for size in (case.sizes[0], *case.sizes):
        code = "inducta." + case.call.format(n=size, data=inputs(case, size, Path(home)))
        scope = {"inducta": inducta, "read_trials": lambda path: inducta.read_trials(path)}
        start, cpu = time.perf_counter(), time.process_time()
        eval(code, scope)
        peak = megabytes(resource.getrusage(resource.RUSAGE_SELF))
        figures.append((time.perf_counter() - start, time.process_time() - cpu, peak))
    print(json.dumps(figures[1:]))


def apart(function, name, home, **options):
    """What one of the two functions above prints, in a new process."""
    code = (
        f"import sys; sys.path.insert(0, sys.argv[1]); import wide; wide.{function.__name__}(*sys.argv[2:])"
    )
    command = [sys.executable, "-c", code, Path(__file__).resolve().parent, name, home]
    return subprocess.run(command, cwd=home, check=True, stdout=subprocess.PIPE, **options).stdout


def command(case, size, home, environment):
    """The seconds, CPU seconds and peak memory of one run."""
    words = [word.format(n=size, data=inputs(case, size, home)) for word in shlex.split(case.command)]
    shutil.rmtree(home / "out", ignore_errors=True)
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        streams = {"stdout": subprocess.PIPE, "stderr": errors}
        process = subprocess.Popen(
            [sys.executable, "-m", "inducta", *words], cwd=home, env=environment, **streams
        )
        served = not case.call and any(b"http://" in line for line in process.stdout)
        seconds = time.perf_counter() - start
        if served:
            process.terminate()
        process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status and not served:
            errors.seek(0)
            raise subprocess.SubprocessError(errors.read().strip().rpartition("\n")[2])
    return (
        seconds if served else time.perf_counter() - start,
        usage.ru_utime + usage.ru_stime,
        megabytes(usage),
    )


def rows(name, home, options):
    case, cache, clock = CASES[name], home / f"numba-{CASES[name].shares or name}", int(options.cpu)
    environment = os.environ | ({} if options.cached else {"NUMBA_CACHE_DIR": str(cache)})
    if case.inputs:
        apart(prepare, name, home)
    first = f"as {case.shares}" if case.shares else ""
    if not (options.cached or case.shares):
        first = f"{command(case, case.sizes[0], home, environment)[clock]:.2f}"
    elif not case.call:  # Otherwise the call fills the cache.
        command(case, case.sizes[0], home, environment)
    calls = json.loads(apart(call, name, home, env=environment)) if case.call else [None] * len(case.sizes)
    for size, called in zip(case.sizes, calls, strict=True):
        run = command(case, size, home, environment)
        python = (f"{called[clock]:.3f}", f"{called[2]:.0f}") if called else ("", "")
        yield name, f"{size:,} {case.unit}", first, f"{run[clock]:.2f}", f"{run[2]:.0f}", *python
        name = first = ""


def show(cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument(
        "--cpu", action="store_true", help="give CPU seconds (a function's omit its worker processes)"
    )
    parser.add_argument("--cached", action="store_true", help="leave out first runs, and use the usual cache")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    show(HEADER)
    show(["---"] + ["--:"] * (len(HEADER) - 1))
    failures = []
    with tempfile.TemporaryDirectory() as home:
        for name in options.cases or CASES:
            try:
                for row in rows(name, Path(home), options):
                    show(row)
            except subprocess.SubprocessError as error:
                failures.append(f"{name} failed: {error}")
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
