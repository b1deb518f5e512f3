"""The manual's examples run and print what it shows, and its links lead somewhere."""

import re
import shlex
from decimal import Decimal
from operator import attrgetter
from os.path import expandvars
from pathlib import Path

import pytest

import inducta
from inducta.cli import build, walk

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
WORD = re.compile(rf"\.\.\.|{NUMBER.pattern}|\w+|\S")


def shows(printed, expected):
    """Whether the expected lines were printed, in order. Others may lie between them."""
    lines = (WORD.findall(line) for line in printed.splitlines())
    wanted = [WORD.findall(line) for line in expected.splitlines() if line.strip() not in ("", "...")]
    return all(any(same_line(line, words) for line in lines) for words in wanted)


def same_line(printed, expected):
    """Three dots stand for any words."""
    if expected[:1] == ["..."]:
        return any(same_line(printed[skipped:], expected[1:]) for skipped in range(len(printed) + 1))
    if not (printed and expected):
        return printed == expected
    return same_word(printed[0], expected[0]) and same_line(printed[1:], expected[1:])


def same_word(printed, expected):
    """A whole number must be right when rounded. A decimal may be off by one in its last digit."""
    if not (NUMBER.fullmatch(printed) and NUMBER.fullmatch(expected)):
        return printed == expected
    last_digit = Decimal(10) ** Decimal(expected).as_tuple().exponent
    return abs(Decimal(printed) - Decimal(expected)) <= (last_digit if "." in expected else last_digit / 2)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch, request, capsys):
    """Blocks run in order in one folder. One with a title is a file; `console` blocks are only shown.

    An `output` block holds lines that the example before it printed.
    """
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    if any(
        language in ("sh", "python") and re.search("INDUCTA_DATA|collins2012|datasets|turing make", code)
        for language, _, code in blocks
    ):
        request.getfixturevalue("shared")
    else:
        monkeypatch.delenv("INDUCTA_DATA", raising=False)
    monkeypatch.chdir(tmp_path)
    scope, printed = {}, ""
    for language, title, code in blocks:
        if title:
            Path(title).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), scope)
            printed = capsys.readouterr().out
        elif language == "output":
            assert shows(printed, code), f"The manual has\n{code}\nbut the example printed\n{printed}"
        elif language == "sh":
            printed = ""
            for line in code.replace("\\\n", " ").splitlines():
                if words := [expandvars(word) for word in shlex.split(line, comments=True)]:
                    assert words[0] == "inducta"
                    result = cli(*words[1:])
                    assert result.status == 0, f"{line}\n{result.err}"
                    printed += result.err + result.out


def test_printed_results_are_compared_to_the_digits_shown():
    printed = "model   aic\nflat  12.3456\nideal 7.0\n"
    assert shows(printed, "model aic\n...\nideal 7")
    assert shows(printed, "flat 12.35") and shows(printed, "... 12.3")
    for wrong in ("flat 12.37", "flat -12.35", "flat", "ideal 8", "ideal 7\nflat 12.35"):
        assert not shows(printed, wrong)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES], ids=lambda page: page.name
)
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
