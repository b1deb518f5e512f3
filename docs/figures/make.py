"""Make the manual's figures, beside this file.

    python docs/figures/make.py [NAME ...]

With no names it makes them all. Those that show a benchmark's results come from that benchmark.
The pictures of pages need Playwright, and Chromium on the PATH.
"""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

import inducta
from inducta import beliefs, characters, coincidences
from inducta.perception import Magnet

LETTER = [[(25, 25), (80, 25), (80, 55)], [(45, 25), (45, 85), (25, 70)]]
RECIPES = {}


def recipe(make):
    """Register a function that returns a Matplotlib figure or a Pillow image."""
    RECIPES[make.__name__.replace("_", "-")] = make
    return make


@recipe
def facilitation():
    return inducta.replicate("braun2010").figures["braun2010-facilitation"]


@recipe
def glass():
    story = {"hypothesis": ["wine glass", "window"], "prior": [10, 1], "likelihood": [0.001, 0.15]}
    return inducta.bayes(story).plot()


@recipe
def grid():
    rates = np.linspace(0, 1, 101)
    coins = {"hypothesis": rates, "prior": np.ones(101), "heads": rates, "tails": 1 - rates}
    return inducta.bayes(coins, ["heads"] * 7 + ["tails"] * 3).plot()


@recipe
def dates():
    return coincidences.dates(["17 January", "17 April", "17 June", "17 November"]).plot()


@recipe
def cluster():
    random = np.random.default_rng(0)
    points = np.vstack([random.uniform(-5, 5, (40, 2)), random.normal(1.5, 0.5, (15, 2))])
    return coincidences.space(points, window=(-5, 5, -5, 5)).plot()


@recipe
def observers():
    k = np.arange(45, 101)
    curves = {
        name: beliefs.predict(name, k, log_prior_odds=-1.39) for name in ("optimal", "thinning", "power-law")
    }
    return beliefs.plot_observers(k, curves)


@recipe
def magnet():
    return Magnet([45, 352], 5873, 4443, names=["i", "e"], dimensions=["Mels"]).plot()


def letter():
    return characters.render([np.array(stroke) for stroke in LETTER])


@recipe
def parses():
    return characters.parse(letter()).figure()


@recipe
def examples():
    return characters.generate(letter(), 9, seed=1).sheet()


@recipe
def invented():
    return characters.invent(characters.invent(count=5).images, 9).sheet()


@recipe
def curves():
    return inducta.analyze(inducta.simulate("forgetful-bayes", 20)).report.figures["curves"]


@recipe
def reversals():
    trials = inducta.simulate("q-learning", 30, task="reversal", alpha=0.4, beta=6)
    return inducta.analyze(trials).report.figures["reversals"]


@recipe
def two_step():
    return inducta.analyze(inducta.simulate("two-step", 40)).report.figures["two-step"]


@recipe
def predictive():
    trials = inducta.simulate("hierarchical-bayes", 6, lapse=0.05)
    return inducta.fit(["q-learning", "flat-bayes", "hierarchical-bayes"], trials).plot()


@recipe
def recovery():
    return (
        inducta.recover("q-learning", task="reversal", participants=50)
        .report()
        .figures["recovery-q-learning"]
    )


@recipe
def effects():
    visits = [
        inducta.simulate("q-learning", 12, task="bandit", seed=session, alpha=alpha, beta=6).assign(
            session=session, drug=drug
        )
        for session, (drug, alpha) in enumerate([("off", 0.15), ("on", 0.5)])
    ]
    trials = pd.concat(visits)[["participant", "session", "block", "drug", "response", "outcome"]]
    people = pd.DataFrame({"participant": range(1, 13), "age": np.arange(20, 56, 3)})
    fit = inducta.fit("q-learning", trials, "hierarchical", people=people, formula="alpha ~ age + drug")
    return fit.report().figures["effects"]


@recipe
def rules():
    return inducta.discover("grammar-bayes", inducta.simulate("grammar-bayes", 1)).plot(participant=1)


@contextmanager
def browser_page(width, height):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        yield browser.new_page(viewport={"width": width, "height": height}, reduced_motion="reduce")


@contextmanager
def serving(*words):
    """Run one of Inducta's servers on a free port, and give its address."""
    command = [sys.executable, "-m", "inducta", *words, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127.0.0.1:\d+", server.stdout.readline())[0]
        finally:
            server.terminate()


def screenshot(page):
    return Image.open(BytesIO(page.screenshot()))


def first_trial(task):
    with (
        TemporaryDirectory() as folder,
        serving("experiment", "serve", "--task", task, "--data", f"{folder}/study", "--seed", "1") as address,
        browser_page(480, 400) as page,
    ):
        page.goto(f"{address}/?participant=ann")
        page.get_by_role("button", name="I agree").click()
        page.locator("#instructions").wait_for()
        while not page.locator("#trials").is_visible():
            page.locator("button.primary:visible").click()
            page.wait_for_timeout(1000)
        return screenshot(page)


@recipe
def experiment():
    screens = [first_trial(task).convert("RGB") for task in ("braun2010", "shifts")]
    return Image.fromarray(np.hstack([ImageOps.expand(screen, 3, "lightgrey") for screen in screens]))


@recipe
def drawing_page():
    def draw(strokes):
        pad = page.locator("#pad").bounding_box()
        for stroke in strokes:
            first, *rest = np.array(stroke) * pad["width"] / 105 + (pad["x"], pad["y"])
            page.mouse.move(*first)
            page.mouse.down()
            for point in rest:
                page.mouse.move(*point, steps=5)
            page.mouse.up()

    with serving("characters", "demo") as address, browser_page(1000, 440) as page:
        page.goto(address)
        for strokes in ([[(20, 20), (80, 20), (20, 80), (80, 80)]], LETTER):
            draw(strokes)
            page.click("#keep")
        draw([[(20, 22), (82, 28), (78, 60)], [(48, 25), (44, 88), (22, 68)]])
        page.locator("[aria-busy=false] .match").wait_for()
        return screenshot(page)


@recipe
def report():
    with TemporaryDirectory() as folder, browser_page(900, 800) as page:
        for line in (
            "simulate hierarchical-bayes --participants 6 --set lapse=0.05 --out trials.csv",
            "fit trials.csv --model q-learning --model flat-bayes --model hierarchical-bayes --out fit",
        ):
            subprocess.run([sys.executable, "-m", "inducta", *line.split()], cwd=folder, check=True)
        page.goto(Path(folder, "fit", "report.html").as_uri())
        page.set_viewport_size({"width": 900, "height": round(page.locator("nav").bounding_box()["y"])})
        return screenshot(page)


def save(picture, path):
    """Write a PNG with a palette, which makes it about a third of the size."""
    if not isinstance(picture, Image.Image):
        drawn = BytesIO()
        picture.savefig(drawn, format="png", dpi=100)
        picture = Image.open(drawn)
    picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or RECIPES:
        save(RECIPES[name](), Path(__file__).with_name(f"{name}.png"))
