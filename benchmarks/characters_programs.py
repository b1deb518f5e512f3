"""Speed of Bayesian Program Learning: the image model, new examples, parsing and the demo page's answer.

The peer is pyBPL (62cbb5c), which needs PyTorch and is not on any package index. Its figures on one core are
1.3 ms to render and score an image, about 2 ms to sample and render a token, and 293 ms for an image's random
walks alone. So that each ratio is also measured within this run, the paper's image model is timed here as
well, written plainly with NumPy and SciPy. All times are of the processor, on one core, after a first call.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import ndimage

from inducta import characters, datasets
from inducta.characters import omniglot
from inducta.characters.demonstration.app import Answerer, Question
from inducta.characters.model.splines import basis

BROADEN = np.array([[0.25, 0.5, 0.25], [0.5, 3, 0.5], [0.25, 0.5, 0.25]])
CURVE = basis(np.linspace(0, 1, 200))


def plain_score(controls: np.ndarray, ink: np.ndarray, blur: float = 1.0, noise: float = 0.01) -> float:
    """The paper's image model, with 200 points on each sub-stroke, as pyBPL has it."""
    canvas = np.zeros((106, 106))
    for points in np.clip(CURVE @ controls, 0, 104):
        amounts = np.minimum(np.linalg.norm(np.diff(points, axis=0, prepend=points[1:2]), axis=1), 2)
        corner, part = points.astype(int), points % 1
        for shift in ((0, 0), (0, 1), (1, 0), (1, 1)):
            np.add.at(
                canvas, tuple((corner + shift).T[::-1]), amounts * np.abs(1 - part - shift).prod(axis=1)
            )
    q = np.minimum(ndimage.convolve(ndimage.convolve(canvas[:105, :105], BROADEN), BROADEN), 1)
    for _ in range(2):
        q = ndimage.gaussian_filter(q, blur, mode="constant", radius=5)
    p = noise + (1 - 2 * noise) * q
    return float(np.log(np.where(ink, p, 1 - p)).sum())


def milliseconds(work: Callable, items: Sequence, each: int = 1) -> float:
    work(items[0])
    start = time.process_time()
    for item in items:
        work(item)
    return 1000 * (time.process_time() - start) / (len(items) * each)


def show(what: str, ours: float, peer: float | None = None, target: str = "") -> None:
    ratio = f"{peer / ours:6.1f}x faster than {peer:.3g} ms" if peer else ""
    print(f"{what:52}{ours:9.3f} ms {ratio:31} {target}")


def draw(count: int, calls: int, parses: characters.Parses) -> None:
    for seed in range(calls):
        characters.generate(parses, count, seed=seed)


def main() -> None:
    if datasets.at_hand("images_background.zip"):
        images = list(omniglot.background(omniglot.TEST).ink[::17])
    else:
        images = list(characters.invent(count=200).images)
    parsed = [characters.parse(ink) for ink in images]
    pairs = [(each[0].program.controls, each.ink) for each in parsed] * 5

    ours = milliseconds(lambda pair: characters.score_image(*pair, 1.0, 0.01), pairs)
    show("render and score an image, against pyBPL", ours, 1.3, "target 10x")
    show("  against NumPy and SciPy in this run", ours, milliseconds(lambda pair: plain_score(*pair), pairs))
    for count, calls, items in ((1000, 1, parsed[::10]), (9, 100, parsed[5::10]), (9, 1, parsed)):
        ours = milliseconds(partial(draw, count, calls), items, count * calls)
        target = "target 10x" if count * calls > 9 else "(mostly setting up each parse, once)"
        show(f"a new example, {calls} x {count} of an image, against pyBPL", ours, 2.0, target)
    show("parse an image, against pyBPL's walks alone", milliseconds(characters.parse, images), 293)
    show("invent a character", milliseconds(lambda seed: characters.invent(seed=seed), range(5), 9))

    drawings = [
        [np.clip(path, 0, 105).tolist() for path in each[0].program.strokes()] for each in parsed[:40]
    ]
    questions = [Question(strokes=drawings[i], earlier=drawings[i - 20 : i]) for i in range(20, 40)]
    answer = Answerer(characters.load_library())
    show(
        "the page's answer, with 20 earlier drawings", milliseconds(answer, questions), target="under 200 ms"
    )


if __name__ == "__main__":
    main()
