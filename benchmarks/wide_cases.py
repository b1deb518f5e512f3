"""What `wide.py` times. In a command or call, {n} is the size and {data} the folder of its inputs."""

from typing import NamedTuple


class Case(NamedTuple):
    """A command and its Python call, at a small size, a usual one and ten times that.

    `inputs` names a function of `wide_inputs.py`. A server has no `call`, and is timed until it listens.
    A case that compiles much the same kernels as another `shares` its cache, and has no first run.
    """

    unit: str
    sizes: tuple[int, ...]
    command: str
    call: str = ""
    inputs: str = ""
    shares: str = ""


def _on_bandit(command, call, sizes=(2, 15, 150), shares=""):
    """A case on the trials of a bandit, whose file is {trials}."""
    path = "{data}/trials.csv"
    command, call = command.replace("{trials}", path), call.replace("{trials}", repr(path))
    return Case("people", sizes, command, call, "bandit", shares)


_FEATURES = "colour+shape+size"
_MAGNET = "--category=-3,40 --category 55,210 --noise 60"
_LISTENER = "perception.Magnet([-3, 55], [40, 210], 60)"

CASES = {
    "replicate": Case(
        "runs",
        (30, 300, 3000),
        "replicate braun2010 --runs {n} --out out",
        "replicate('braun2010', runs={n})",
    ),
    "simulate": Case(
        "people",
        (5, 1000, 10_000),
        "simulate hierarchical-bayes --participants {n} --out out.csv",
        "simulate('hierarchical-bayes', {n})",
    ),
    "simulate-grammar": Case(
        "people",
        (5, 1000, 10_000),
        "simulate grammar-bayes --participants {n} --out out.csv",
        "simulate('grammar-bayes', {n})",
    ),
    "predict": Case(
        "people",
        (3, 100, 1000),
        "predict {data}/trials.csv --model flat-bayes --out out.csv",
        "predict('flat-bayes', read_trials('{data}/trials.csv'))",
        "trials",
    ),
    "analyze": Case(
        "people",
        (3, 100, 1000),
        "analyze {data}/trials.csv --out out",
        "analyze('{data}/trials.csv')",
        "trials",
    ),
    "analyze-folder": Case(
        "files",
        (3, 100, 1000),
        "analyze {data} --out out",
        "analyze('{data}')",
        "trial_files",
        shares="analyze",
    ),
    "fit": Case(
        "people",
        (2, 15, 150),
        "fit {data}/trials.csv --model q-learning --out out",
        "fit('q-learning', '{data}/trials.csv')",
        "trials",
    ),
    "check": _on_bandit("check {trials}", "check({trials})", (3, 100, 1000)),
    "twins": _on_bandit(
        "simulate dual-rate --design {trials} --out out.csv",
        "simulate('dual-rate', design={trials})",
        (3, 100, 1000),
    ),
    "fit-diffusion": _on_bandit(
        "fit {trials} --model dual-rate+diffusion --out out", "fit('dual-rate+diffusion', {trials})"
    ),
    "fit-race": _on_bandit(
        "fit {trials} --model q-learning+race --out out", "fit('q-learning+race', {trials})"
    ),
    "fit-formula": _on_bandit(
        "fit {trials} --model q-learning --method hierarchical --people {data}/people.csv "
        "--formula 'alpha ~ age' --out out",
        "fit('q-learning', {trials}, 'hierarchical', people='{data}/people.csv', formula='alpha ~ age')",
        (15, 150),
    ),
    "fit-paired": _on_bandit(
        "fit {trials} --model q-learning --method hierarchical --by session --out out",
        "fit('q-learning', {trials}, 'hierarchical', by='session')",
        (15, 150),
        shares="fit-formula",
    ),
    "fit-features": Case(
        "people",
        (2, 15, 150),
        f"fit {{data}}/trials.csv --model feature-discovery --column stimulus={_FEATURES} --out out",
        f"fit('feature-discovery', '{{data}}/trials.csv', columns=dict(stimulus='{_FEATURES}'))",
        "rules",
    ),
    "discover": Case(
        "people",
        (2, 15, 150),
        f"discover {{data}}/trials.csv --model feature-discovery --column stimulus={_FEATURES} --out out",
        f"discover('feature-discovery', '{{data}}/trials.csv', columns=dict(stimulus='{_FEATURES}'))",
        "rules",
        shares="fit-features",
    ),
    "compare": Case(
        "people",
        (5, 30, 300),
        "compare {data}/fits.csv --out out",
        "compare('{data}/fits.csv')",
        "judgements",
    ),
    "recover": Case(
        "people",
        (3, 10, 100),
        "recover --model optimal --model power-law --participants {n} --out out",
        "recover(['optimal', 'power-law'], participants={n})",
    ),
    "power": Case(
        "simulated people",
        (100, 400, 4000),
        "power --model hierarchical-bayes --pool {n} --out out",
        "power('hierarchical-bayes', pool={n})",
    ),
    "serve": Case("people", (2, 20, 200), "experiment serve --data {data} --port 0", inputs="store"),
    "export": Case(
        "people",
        (2, 20, 200),
        "experiment export --data {data} --out out.csv",
        "experiment.export('{data}')",
        "store",
    ),
    "export-bids": Case(
        "people",
        (2, 20, 200),
        "experiment export --data {data} --bids --out out",
        "experiment.export_bids('{data}', 'out')",
        "store",
    ),
    "bayes": Case(
        "hypotheses",
        (3, 1000, 10_000),
        "bayes {data}/hypotheses.csv --json",
        "beliefs.bayes('{data}/hypotheses.csv')",
        "hypotheses",
    ),
    "conservatism-predict": Case(
        "observations",
        (10, 100, 1000),
        "conservatism predict 7 --n {n} --model thinning",
        "beliefs.predict('thinning', 7, {n})",
    ),
    "conservatism-curves": Case(
        "people",
        (5, 30, 300),
        "conservatism curves {data}/judgements.csv --fits {data} --out out",
        "beliefs.fitted_curves('{data}', '{data}/judgements.csv')",
        "judgements",
    ),
    "coin": Case("trials", (10, 1000, 10_000), "coincidence coin 7 {n} --json", "coincidences.coin(7, {n})"),
    "dates": Case(
        "dates",
        (4, 1000, 10_000),
        "coincidence dates {data}/dates.csv --json",
        "coincidences.dates('{data}/dates.csv')",
        "dates",
    ),
    "space": Case(
        "points",
        (10, 200, 2000),
        "coincidence space {data}/points.csv --window 0 80 0 50 --json",
        "coincidences.space('{data}/points.csv', (0, 80, 0, 50))",
        "points",
    ),
    "magnet": Case("stimulus", (1,), f"magnet {_MAGNET} --at 20 --json", f"{_LISTENER}.percept(20)"),
    "productions": Case(
        "tokens",
        (60, 2000, 20_000),
        "magnet productions {data}/tokens.csv --noise 900 --out out",
        "perception.read_productions('{data}/tokens.csv').magnet(900)",
        "productions",
    ),
    "parse": Case(
        "strokes",
        (1, 3, 8),
        "characters parse {data}/character.png",
        "characters.parse('{data}/character.png')",
        "character",
    ),
    "split": Case(
        "characters",
        (2, 10, 100),
        "characters split {data}/sheet.png --out out",
        "characters.split('{data}/sheet.png')",
        "sheet",
    ),
    "generate": Case(
        "drawings",
        (9, 100, 1000),
        "characters generate {data}/examples/0.png --count {n} --out out",
        "characters.generate('{data}/examples/0.png', {n})",
        "examples",
    ),
    "invent": Case(
        "drawings",
        (2, 20, 200),
        "characters invent {data}/examples --count {n} --out out",
        "characters.invent(['{data}/examples'], {n})",
        "examples",
        shares="generate",
    ),
    "classify": Case(
        "images",
        (1, 10, 100),
        "characters classify {data}/images --examples {data}/examples --out out.csv",
        "characters.classify(['{data}/images'], '{data}/examples')",
        "images",
    ),
    "classify-generative": Case(
        "images",
        (1, 10, 100),
        "characters classify {data}/images --examples {data}/examples --method generative --out out.csv",
        "characters.classify(['{data}/images'], '{data}/examples', method='generative')",
        "images",
        shares="classify",
    ),
    "benchmark": Case(
        "trials",
        (2, 20, 200),
        "characters benchmark --test open --method default --trials {n}",
        "characters.benchmark('open', 'default', trials={n})",
        shares="classify",
    ),
    "learn": Case(
        "drawings",
        (60, 120),
        "characters learn {data} --out out.npz",
        "characters.learn('{data}')",
        "pen_files",
        shares="classify",
    ),
    "turing-make": Case(
        "sheets",
        (1, 5, 50),
        "characters turing make --source {data} --sheets {n} --out out",
        "characters.turing_test({n}, source='{data}')",
        "alphabet",
        shares="generate",
    ),
    "turing-score": Case(
        "judges",
        (2, 30, 300),
        "characters turing score {data}/answers.csv --key {data}/key.csv",
        "characters.score_turing_test('{data}/answers.csv', '{data}/key.csv')",
        "answers",
    ),
    "demo": Case("server", (1,), "characters demo --port 0", shares="classify"),
}
