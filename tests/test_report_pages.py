"""Every kind of report, in a browser: on a phone, and printed on A4."""

import re
import warnings
from base64 import b64decode

import numpy as np
import pandas as pd
from beliefs.test_curves_report import curves
from fitting.gauges import GAUGE, readings
from fitting.toys import ONE, TWO

import inducta
from inducta.characters.classification.results import Benchmark
from inducta.fitting.population.question import FitWarning
from inducta.perception import read_productions
from inducta.report import Report
from inducta.workflow.comparing import comparison_report

# The width that text may take, in CSS pixels, and the least height of a figure's type there.
MEDIA = {"screen": (390, 9.0), "print": (680, 7.5)}
PAGE_HEIGHT = 1009  # of A4, within its margins

OVERFLOWING = """() => [...document.querySelectorAll("main, main *")].filter(each => {
    const cut = each.clientWidth && each.scrollWidth > each.clientWidth + 1;
    return cut || each.getBoundingClientRect().right > innerWidth + 1;
}).map(each => `${each.tagName} ${each.textContent.slice(0, 40)}`)"""
PICTURES = """() => Promise.all([...document.images].map(async each => {
    await each.decode();
    return [each.currentSrc, each.width, each.height];
}))"""


def reports():
    """A small report of each kind, and one with a table far too wide for any page."""
    random = np.random.default_rng(0)
    fit = inducta.fit([TWO, ONE], TWO.simulate(random.random((3, 2)), 20), starts=2, jobs=1)
    yield "fit", fit.report()
    yield "compare", comparison_report([fit])
    people = readings(random.normal(0, 0.8, (6, 1)), 0.1, age=np.arange(6.0))
    with warnings.catch_warnings(action="ignore", category=FitWarning):
        pooled = inducta.fit(GAUGE, people, "hierarchical", formula="a ~ age", sweeps=1000, jobs=1)
    yield "hierarchical", pooled.report()
    yield "recover", inducta.recover([TWO, ONE], participants=3, starts=2, jobs=1).report()
    yield "power", inducta.power(TWO, effect={"p": 0.5}, participants=[10, 20], pool=6, jobs=1).report()
    mappings = inducta.simulate("hierarchical-bayes", 2, lapse=0.05)
    yield "analyze", inducta.analyze(mappings, jobs=1).report
    yield "discover", inducta.discover("hierarchical-bayes", mappings).report()
    yield "replicate", inducta.replicate("bayes")
    yield "curves", curves(3).report()
    stops = pd.DataFrame({"category": list("bbbppp"), "vot": [-10, 0, 10, 50, 60, 70]})
    yield "productions", read_productions(stops, ["vot"]).report(noise=100)
    trials = pd.DataFrame({"test": "official", "method": "default", "episode": list("aabb"), "correct": True})
    trials = trials.assign(probability=0.9, image=0, answer=0, choice=0)
    yield "benchmark", Benchmark(trials, {"official": np.zeros((1, 105, 105), bool)}, None, 0).report()
    wide = Report("Wide")
    columns = {f"the_measure_{number}": random.normal(0, 1e4, 3) for number in range(24)}
    wide.section("Table").table("wide", pd.DataFrame({"participant": list("abc"), "id": "W" * 90, **columns}))
    yield "wide", wide


def smallest_type(source, width):
    """The height in pixels of the smallest type in an SVG figure that is shown so wide."""
    svg = b64decode(source.partition(",")[2]).decode()
    sizes = re.findall(r'<text style="[^"]*?font(?:-size)?: [^"]*?([\d.]+)px', svg)
    assert bool(sizes) == ("<text" in svg)
    return min(map(float, sizes), default=np.inf) * width / float(re.search(r'width="([\d.]+)pt"', svg)[1])


def test_every_report_fits_a_phone_and_a_sheet_of_a4(browser, tmp_path):
    page, faults = browser.new_page(), []
    for kind, report in reports():
        path = report.write(tmp_path / kind)
        for media, (width, least_type) in MEDIA.items():
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            page.goto(path.as_uri())
            for source, across, down in page.evaluate(PICTURES):
                if (size := smallest_type(source, across)) < least_type:
                    faults.append((kind, media, f"type of {size:.1f} px"))
                if media == "print" and down > PAGE_HEIGHT:
                    faults.append((kind, media, "a figure is taller than the page"))
            faults += [(kind, media, element) for element in page.evaluate(OVERFLOWING)]
        links = page.locator("a.file").evaluate_all("links => links.map(link => link.textContent)")
        assert set(links) == {file.name for file in path.parent.glob("[!.]*")} - {"report.html"}, kind
        assert kind == "wide" or page.locator("h2").first.inner_text() == "What was found", kind
    assert faults == []
    printed = set(page.locator("th:visible").all_inner_texts())
    assert {f"the measure {number}" for number in range(24)} <= printed
