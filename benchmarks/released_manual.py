"""Run the examples in a release's manual on today's code. Each that fails needs a step in the changelog.

    python benchmarks/released_manual.py [--commit COMMIT] [PAGE.md ...]

`sh` and `python` blocks run in order, each page in a folder of its own. The commands in `console` blocks need
a user's files or hours of work, so only their options are checked.
Set INDUCTA_DATA for the pages that use real data.
"""

import argparse
import io
import re
import shlex
import subprocess
import sys
import tempfile
import traceback
from contextlib import chdir, redirect_stderr, redirect_stdout
from os.path import expandvars
from pathlib import Path

from inducta import cli

BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


def git(*arguments):
    return subprocess.check_output(["git", "-C", Path(__file__).parents[1], *arguments], encoding="utf-8")


def commands(code):
    """The arguments of each `inducta` command in a block."""
    lines = (line.removeprefix("$ ") for line in code.replace("\\\n", " ").splitlines())
    return [shlex.split(expandvars(line), comments=True)[1:] for line in lines if line.startswith("inducta ")]


def run_command(words):
    try:
        cli.main(words)
    except SystemExit as ending:
        if ending.code:
            raise RuntimeError(f"inducta {shlex.join(words)}: {ending.code}") from None


def parse_command(words):
    command = cli.build()
    while hasattr(command, "commands"):
        if words[0] not in command.commands:  # a group that is a command too, as `magnet` is
            break
        command, words = command.commands[words[0]], words[1:]
    command.make_context("inducta", words)


def run_block(language, title, code, scope):
    if title:
        Path(title).write_text(code, encoding="utf-8")
    elif language == "python":
        exec(code, scope)
    elif language in ("sh", "console"):
        for words in commands(code):
            (run_command if language == "sh" else parse_command)(words)


def failures_of(page):
    """How many blocks the page has, and the error of each that fails."""
    blocks, scope, failures = BLOCK.findall(page), {}, []
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for block in blocks:
            try:
                with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                    run_block(*block, scope)
            except Exception:
                failures.append(f"{block[2]}\n{traceback.format_exc(-3)}")
    return len(blocks), failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default="96d3c3a", help="By default, release 0.1.0.")
    parser.add_argument("pages", nargs="*")
    given = parser.parse_args()
    listed = git("ls-tree", "--name-only", f"{given.commit}:docs").split()
    failed = False
    for name in given.pages or [name for name in listed if name.endswith(".md")]:
        count, failures = failures_of(git("show", f"{given.commit}:docs/{name}"))
        print(f"{name}: {len(failures)} of {count} blocks fail", *failures, sep="\n", flush=True)
        failed |= bool(failures)
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
