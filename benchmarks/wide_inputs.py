"""Inputs for `wide.py`, drawn at random, so that nothing was tuned on them. Each function fills a folder."""

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

import inducta

rng = np.random.default_rng(20270102)


def _trials(people):
    """People who slowly learn each of Braun's six blocks, as a lab's own script would log them."""
    task, length = inducta.load_task("braun2010"), 80
    blocks = [block.mapping for block in task.groups["1"]]
    answers = np.array(
        [[task.mappings.get(name) or rng.permutation(9) for name in blocks] for _ in range(people)]
    )
    person, block, trial = np.indices((people, len(blocks), length)).reshape(3, -1)
    stimulus = np.where(trial < length - 9, rng.integers(9, size=len(trial)), trial % 9)
    right = answers[person, block, stimulus]
    response = np.where(rng.random(len(trial)) < trial / 50, right, rng.integers(9, size=len(trial)))
    return pd.DataFrame(
        {
            "subject": "P" + pd.Series(person).astype(str),
            "block": block + 1,
            "mapping": np.array(blocks)[block],
            "trial": trial + 1,
            "stimulus": stimulus + 1,
            "response": response + 1,
            "correct": response == right,
            "rt": rng.lognormal(-0.4, 0.3, len(trial)).round(4),
        }
    )


def trials(folder, people):
    _trials(people).to_csv(folder / "trials.csv", index=False)


def trial_files(folder, people):
    for name, rows in _trials(people).groupby("subject"):
        rows.to_csv(folder / f"{name}.csv", index=False)


def judgements(folder, people):
    person, k = np.repeat(np.arange(people), 8), np.tile([48, 53, 57, 61, 66, 72, 79, 90], people)
    belief = 1 / (1 + np.exp((rng.uniform(58, 72, people)[person] - k) / 5 + rng.normal(0, 0.4, len(k))))
    table = pd.DataFrame({"participant": person, "k": k, "n": 100, "response": belief.round(2)})
    table.to_csv(folder / "judgements.csv", index=False)
    inducta.fit(["optimal", "power-law"], table, starts=2).table.to_csv(folder / "fits.csv", index=False)


def store(folder, people):
    from inducta.experiment.messages import Join, Press
    from inducta.experiment.sessions import Sessions
    from inducta.experiment.setup import Setup
    from inducta.experiment.store import record_task, writing

    flags = {"rt": 0.6, "device": "keypad", "visible_cue": False, "interrupted": False}
    with writing(folder) as database:
        sessions = Sessions(database, record_task(database, None, None), Setup("", "", False, 0.3, None), 1)
        for name in map(str, range(people)):
            sessions.join(Join(participant=name), key := name.zfill(32))
            for number, response in enumerate(rng.integers(1, 10, 200).astype(str).tolist(), 1):
                fields = {"number": number, "nonce": "n", "response": response, "shown": float(number)}
                sessions.press(Press(participant=name, **fields, **flags), key)
        sessions.commit()


def hypotheses(folder, count):
    names = [f"h{number}" for number in range(count)]
    table = pd.DataFrame({"hypothesis": names, "prior": rng.random(count), "likelihood": rng.random(count)})
    table.to_csv(folder / "hypotheses.csv", index=False)


def dates(folder, count):
    days = pd.Timestamp("1950-01-01") + pd.to_timedelta(rng.integers(25_000, size=count), "D")
    pd.DataFrame({"date": days.strftime("%d %B %Y")}).to_csv(folder / "dates.csv", index=False)


def points(folder, count):
    places = rng.uniform(0, (80, 50), (count, 2))
    places[: count // 5] = rng.normal((52, 21), (4, 2.5), (count // 5, 2))
    pd.DataFrame(places, columns=["x", "y"]).to_csv(folder / "points.csv", index=False)


def productions(folder, count):
    vowel = np.arange(count) % 10
    formants = rng.normal(rng.uniform((300, 900), (850, 2600), (10, 2))[vowel], (50, 130))
    table = pd.DataFrame(formants.round(), columns=["f1", "f2"]).assign(category=[f"v{v}" for v in vowel])
    table.to_csv(folder / "tokens.csv", index=False)


def answers(folder, judges):
    sheets = np.arange(1, 41)
    pd.DataFrame({"sheet": sheets, "machine": rng.choice(["A", "B"], 40)}).to_csv(
        folder / "key.csv", index=False
    )
    table = pd.DataFrame({"judge": np.repeat(np.arange(judges), 40), "sheet": np.tile(sheets, judges)})
    table.assign(machine=rng.choice(["A", "B"], len(table))).to_csv(folder / "answers.csv", index=False)


def _shapes(count, strokes=3):
    """Characters, as the control points of a few Bézier curves."""
    return rng.uniform(12, 93, (count, strokes, 3, 2))


def _drawn(shape):
    """The pen paths of one person's drawing of a character."""
    t = np.linspace(0, 1, 40)[:, None]
    return np.hstack([(1 - t) ** 2, 2 * t * (1 - t), t**2]) @ rng.normal(shape, 2.5)


def _save(shape, path):
    picture = Image.new("L", (105, 105), 255)
    for stroke in _drawn(shape):
        ImageDraw.Draw(picture).line(stroke.ravel().tolist(), 0, 3)
    path.parent.mkdir(exist_ok=True)
    picture.save(path)


def character(folder, strokes):
    _save(_shapes(1, strokes)[0], folder / "character.png")


def examples(folder, _):
    images(folder, 0)


def images(folder, count):
    shapes = _shapes(10)
    for label, shape in enumerate(shapes):
        _save(shape, folder / "examples" / f"{label}.png")
    for number in range(count):
        _save(shapes[number % len(shapes)], folder / "images" / f"{number}.png")


def pen_files(folder, count):
    from inducta.characters.pen import format_strokes

    for number, shape in enumerate(_shapes(count // 10)):
        home = folder / "scribbles" / f"character{number}"
        home.mkdir(parents=True)
        for drawer in range(10):
            (home / f"{number}_{drawer + 1:02}.txt").write_text(format_strokes(list(_drawn(shape))))


def alphabet(folder, _):
    pen_files(folder, 200)


def sheet(folder, count):
    """Rows of ten characters on one page."""
    page = Image.new("L", (2200, 220 * (1 + (count - 1) // 10)), 255)
    for number, shape in enumerate(_shapes(count)):
        corner = 220 * np.array([number % 10, number // 10]) + 55
        for stroke in _drawn(shape):
            ImageDraw.Draw(page).line((stroke + corner).ravel().tolist(), 0, 3)
    page.save(folder / "sheet.png")


def _frame(people, length):
    person, trial = np.indices((people, length)).reshape(2, -1)
    return pd.DataFrame({"subject": person + 1, "trial": trial + 1})


def bandit(folder, people):
    """People who mostly stay after a win, on two arms that reverse, at two visits; and their ages."""
    length, staying = 200, rng.uniform(0.65, 0.95, people)
    choices, wins = np.zeros((2, people, length), int)
    for trial in range(length):
        stays = rng.random(people) < np.where(wins[:, trial - 1], staying, 0.45)
        choices[:, trial] = np.where(stays, choices[:, trial - 1], 1 - choices[:, trial - 1])
        wins[:, trial] = rng.random(people) < np.where(choices[:, trial] == trial // 25 % 2, 0.8, 0.2)
    table = _frame(people, length).assign(choice=choices.ravel() + 1, reward=wins.ravel())
    table["session"], table["rt"] = 1 + (table["trial"] > 100), 0.25 + rng.wald(0.5, 1.5, len(table)).round(3)
    table.to_csv(folder / "trials.csv", index=False)
    ages = pd.DataFrame({"subject": np.arange(people) + 1, "age": rng.integers(18, 70, people)})
    ages.to_csv(folder / "people.csv", index=False)


def rules(folder, people):
    """People who slowly find that colour says whether shape or size decides the key."""
    table = _frame(people, 300)
    colour, shape, size = rng.integers((2, 3, 3), size=(len(table), 3)).T
    right = np.where(colour == 0, shape, size)
    key = np.where(rng.random(len(table)) < table["trial"] / 400, right, rng.integers(3, size=len(table)))
    table = table.assign(colour=colour, shape=shape, size=size, response=key + 1, correct=key == right)
    table.to_csv(folder / "trials.csv", index=False)
