"""Taking part in an experiment: through its page, or straight through the server's rules."""

from contextlib import contextmanager

from playwright.sync_api import expect

from inducta.experiment import export
from inducta.experiment.messages import Join, Press
from inducta.experiment.sessions import Sessions
from inducta.experiment.setup import Setup
from inducta.experiment.store import record_task, writing

KEY = "k" * 32
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=30_000)


def click(page, *names):
    for name in names:
        page.get_by_role("button", name=name).click()


def enter(page, server, query, sound="I heard both"):
    page.goto(f"{server.url}/?{query}")
    click(page, "I agree", "Continue", sound)
    return lit(page)


def lit(page):
    return page.locator(".lit").get_attribute("data-square")


def stored(server, participant):
    return export(server.data).query("participant == @participant")


def wait_until(condition, page):
    for _ in range(300):
        if condition():
            return
        page.wait_for_timeout(100)
    raise AssertionError("It never came true.")


@contextmanager
def study_of(folder, task, link=None):
    with writing(folder) as store:
        study = Sessions(store, record_task(store, task, None), Setup("", "", False, 0, link), seed=0)
        yield study
        study.commit()


def answer(study, state, response, participant="p", **more):
    """Send what the page sends for this button, or with None for a deadline that passed."""
    place = {
        "number": state["number"],
        "stage": state["stage"],
        "nonce": f"{state['number']}.{state['stage']}",
    }
    details = {"rt": 0.5, "shown": float(state["number"]), "device": "mouse"}
    flags = {"visible_cue": False, "interrupted": False}
    return study.press(
        Press(participant=participant, response=response, **place | details | flags | more), KEY
    )


def play(study, choose, participant="p", **joining):
    """Play a run to its end. Give each state, and the last."""
    states = [study.join(Join(participant=participant, **joining), KEY)]
    while states[-1]["status"] == "running":
        states.append(answer(study, states[-1], choose(states[-1]), participant))
    return states
