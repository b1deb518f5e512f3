"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from os.path import expandvars
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch, request):
    """Blocks run in order in one folder. One with a title is a file; `console` blocks are only shown."""
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    if any(
        language in ("sh", "python") and re.search("INDUCTA_DATA|collins2012|datasets", code)
        for language, _, code in blocks
    ):
        request.getfixturevalue("shared")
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
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
