"""The examples in docstrings run, and the library does not speak of the command line."""

import doctest
import re
from importlib import import_module
from pathlib import Path

import pytest

import inducta
from inducta.experiment.messages import Join, Press
from inducta.experiment.sessions import Sessions
from inducta.experiment.setup import Setup
from inducta.experiment.store import record_task, writing
from inducta.learning.environments import bandit
from inducta.learning.presentation import Bonus

PACKAGE = Path(inducta.__file__).parent
SOURCES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    ): file.read_text(encoding="utf-8")
    for file in sorted(PACKAGE.rglob("*.py"))
}


def finish_a_run(folder):
    task = inducta.Task(
        environment=bandit(chances=[1, 1]),
        responses=["f", "j"],
        groups={"1": [inducta.Block(trials=4)]},
        bonus=Bonus(per_point=0.05),
    )
    details = {"rt": 0.5, "shown": 0.0, "device": "mouse", "visible_cue": False, "interrupted": False}
    with writing(folder) as store:
        study, key = (
            Sessions(store, record_task(store, task, None), Setup("", "", False, 0, None), 0),
            "k" * 32,
        )
        study.join(Join(participant="ann"), key)
        for number in range(1, 5):
            study.press(Press(participant="ann", number=number, nonce="n", response="f", **details), key)
        study.commit()


@pytest.mark.parametrize("module", [name for name, source in SOURCES.items() if ">>> " in source])
def test_docstring_examples(module, tmp_path, monkeypatch):
    """They run in a folder of their own, and see their module's names and `inducta`."""
    monkeypatch.chdir(tmp_path)
    if module.startswith("inducta.experiment"):
        finish_a_run("study")
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.testmod(import_module(module), extraglobs={"inducta": inducta}, optionflags=flags)
    assert not result.failed


def test_no_flag_is_named_below_the_command_line():
    """Messages name options with `inducta.options.option`."""
    named = [
        f"{module}: {line.strip()}"
        for module, source in SOURCES.items()
        if not module.startswith("inducta.cli")
        for line in source.splitlines()
        if re.search(r"(?<![-\w])--[a-z]", line)
    ]
    assert not named


def test_text_columns_have_one_type():
    """In pandas 2 the type "str" makes a missing value the word "nan". `inducta.strings.STRING` does not."""
    assert not [module for module, source in SOURCES.items() if '"str"' in source]


def test_a_message_names_the_keyword_in_python_and_the_flag_in_a_shell(cli, tmp_path):
    file = tmp_path / "trials.csv"
    file.write_text("participant,stimulus,response,correct\n1,a,f,1\n1,b,j,0\n")
    assert "--min-rt needs reaction times. Name their column with --column rt=NAME." in (
        cli("check", file, "--min-rt", 0.2).err
    )
    with pytest.raises(inducta.InputError, match=r"min_rt= needs .* columns=\{'rt': 'NAME'\}"):
        inducta.read_trials(file, min_rt=0.2)
