"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from operator import attrgetter
from os.path import expandvars
from pathlib import Path

import pytest

import inducta
from inducta.cli import build, walk

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch, request):
    """Blocks run in order in one folder. One with a title is a file; `console` blocks are only shown."""
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    if any(
        language in ("sh", "python") and re.search("INDUCTA_DATA|collins2012|datasets|turing make", code)
        for language, _, code in blocks
    ):
        request.getfixturevalue("shared")
    else:
        monkeypatch.delenv("INDUCTA_DATA", raising=False)
    monkeypatch.chdir(tmp_path)
    scope = {}
    for language, title, code in blocks:
        if title:
            Path(title).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), scope)
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                if words := [expandvars(word) for word in shlex.split(line, comments=True)]:
                    assert words[0] == "inducta"
                    result = cli(*words[1:])
                    assert result.status == 0, f"{line}\n{result.err}"


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_reference_names_every_command_with_a_function_that_exists():
    text = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `(inducta [a-z ]+)` \| (.*?) \|", text, re.MULTILINE))
    assert listed.keys() == {name for name, command in walk(build()) if command.callback}
    for functions in listed.values():
        assert all(callable(attrgetter(name.strip("`"))(inducta)) for name in functions.split(", "))
