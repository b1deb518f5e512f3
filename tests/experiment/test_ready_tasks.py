"""A learner that sees only the page plays each ready task, and the export is fitted with no options."""

import math
import random
from collections import defaultdict

import pandas as pd
import pytest
from visits import click

import inducta
from inducta.learning.assignment import task_for

TRIALS = 8
ON_SCREEN = """() => {
  if (document.querySelector("#notice:not([hidden])")) return { notice: true };
  if (!document.querySelector(".lit, #complete:not([hidden])")) return false;
  return {
    stimulus: card.dataset.stimulus ?? "",
    options: [...board.children].map((button) => button.dataset.square),
    told: (window.told ?? []).splice(0).concat(tones.splice(0).map((pitch) => Number(pitch > 500))),
    done: !complete.hidden,
  };
}"""
READ_POINTS = """window.told = [];
const read = () => /\\d/.test(cue.textContent) && told.push(Number(cue.textContent.replace("−", "-")));
new MutationObserver(read).observe(cue, { childList: true })"""


@pytest.mark.parametrize("name", ["set-sizes", "reversal", "go-no-go", "two-step", "rules", "shifts"])
def test_a_ready_task_is_played_exported_and_fitted(start_server, page, cli, tmp_path, name):
    length = 2 if name == "set-sizes" else TRIALS  # It has ten blocks.
    deadline = "deadline = 600" if name not in ("reversal", "two-step") else ""
    (tmp_path / "short.toml").write_text(f'based_on = "{name}"\ntrials = {length}\n{deadline}')
    server = start_server("--task", tmp_path / "short.toml", "--pause", 0, "--seed", 1)
    page.clock.install()
    page.goto(f"{server.url}/?participant=learner")
    page.evaluate(READ_POINTS)
    click(page, "I agree", "Continue", *["I heard both"] * (name in ("set-sizes", "rules")))

    values, rng, choices, rewards, pending = defaultdict(float), random.Random(0), [], [], []
    while True:
        screen = page.wait_for_function(ON_SCREEN).json_value()
        if screen.get("notice"):
            page.keyboard.press("Enter")
            continue
        for reward in screen["told"] if pending else ():
            for choice in pending:
                values[choice] += 0.5 * (reward - values[choice])
            rewards, pending = [*rewards, reward], []
        if screen["done"]:
            break
        options = screen["options"] + ["nogo"] * (name == "go-no-go")
        (option,) = rng.choices(options, [math.exp(values[screen["stimulus"], each]) for each in options])
        choices += [] if pending else [option]
        pending.append((screen["stimulus"], option))
        if option == "nogo":
            page.clock.fast_forward(601_000)
        else:
            page.keyboard.press(
                {"go": "Space"}.get(option, option if len(option) == 1 else str(options.index(option) + 1))
            )

    assert cli("experiment", "export", "--data", server.data, "--out", tmp_path / "trials.csv").status == 0
    trials = pd.read_csv(tmp_path / "trials.csv")
    assert trials.get("response_picture", trials["response"]).tolist() == choices
    assert trials.get("points", trials.get("outcome", trials.get("correct"))).tolist() == rewards
    assert not task_for(inducta.read_trials(tmp_path / "trials.csv")).inferred
    fitted = inducta.fit("q-learning", tmp_path / "trials.csv").table
    chance = trials.filter(regex="^response(_2)?$").size * math.log(len(options))
    assert -chance - 0.01 <= fitted["log_likelihood"].item() <= 0
