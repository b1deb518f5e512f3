"""The drawing page, against a server that the test starts."""

import signal
import subprocess
import sys
from contextlib import nullcontext
from math import cos, sin

import httpx
import pytest

T = [[(20, 25), (85, 25)], [(52, 25), (52, 85)]]
Z = [[(20, 20), (80, 20), (20, 80), (80, 80)]]
RING = [[(52 + 30 * cos(turn / 4), 52 + 30 * sin(turn / 4)) for turn in range(27)]]


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "inducta", "characters", "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[2]
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


def test_the_server_is_local_and_refuses_what_is_not_a_drawing(address):
    assert address.startswith("http://127.0.0.1:")
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        assert len(client.post("drawing", json={"strokes": T}).json()["examples"]) == 9
        for strokes in ([], [[]], [[(1, 1e9)]], "T", [[(1, 1)]] * 51):
            assert client.post("drawing", json={"strokes": strokes}).status_code == 422
        assert client.post("drawing", json={"strokes": T, "padding": "x" * 1_000_000}).status_code == 413
        assert client.post("drawing", content="{}").status_code == 415
        assert client.get("", headers={"Host": "elsewhere.invalid"}).status_code == 400


def test_a_kept_drawing_that_cannot_be_read_spoils_nothing(address):
    specks = [[(x, y)] for x in range(8, 100, 15) for y in range(8, 100, 15)]
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        assert client.post("drawing", json={"strokes": specks}).status_code == 422
        answer = client.post("drawing", json={"strokes": T, "earlier": [specks, T]}).json()
    assert answer["likeness"][0] is None and answer["likeness"][1] > 0.9


def test_a_port_in_use_is_a_plain_error(address, cli):
    run = cli("characters", "demo", "--port", address.rsplit(":", 1)[1].strip("/"))
    assert run.status == 1 and "Cannot listen" in run.err


def places(page, stroke):
    box = page.locator("#pad").bounding_box()
    return [(box["x"] + x * box["width"] / 105, box["y"] + y * box["height"] / 105) for x, y in stroke]


def draw(page, strokes, wait=True):
    for stroke in strokes:
        first, *rest = places(page, stroke)
        page.mouse.move(*first)
        page.mouse.down()
        for point in rest:
            page.mouse.move(*point, steps=4)
        with page.expect_response("**/drawing") if wait else nullcontext():
            page.mouse.up()


def test_drawing_with_a_mouse_shows_the_parse_nine_examples_and_the_likest(address, browser):
    from playwright.sync_api import expect

    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.goto(address)
    for strokes in (Z, T):
        draw(page, strokes)
        page.click("#keep")
    draw(page, [[(25, 30), (80, 27)], [(50, 29), (54, 80)]])
    expect(page.locator("#account")).to_contain_text("2 strokes")
    expect(page.locator("#examples svg")).to_have_count(9)
    expect(page.locator("#earlier figure")).to_have_class(["", "match", ""])
    expect(page.locator("#verdict")).to_have_text("Probably kept drawing 2")
    expect(page.locator("#legend")).to_contain_text("black dot")
    page.click("#undo")
    expect(page.locator("#earlier .new")).to_contain_text("None of these")
    expect(page.locator("#account")).to_contain_text("1 stroke ")
    page.click("#clear")
    expect(page.locator("#examples svg")).to_have_count(0)
    assert not errors
    page.close()


def test_keeping_does_not_wait_for_the_server_and_outlasts_a_reload(address, browser):
    from playwright.sync_api import expect

    page, held = browser.new_page(), []
    page.goto(address)
    page.route("**/drawing", lambda route: held.append(route))
    for strokes in (Z, T):
        draw(page, strokes, wait=False)
        expect(page.locator("#message")).to_contain_text("working")
        page.click("#keep", timeout=2000)
    for route in held:
        route.continue_()
    page.unroute("**/drawing")
    page.reload()
    expect(page.locator("#earlier figure")).to_have_count(2)
    page.get_by_label("Remove drawing 1").click()
    page.reload()
    expect(page.locator("#earlier path")).to_have_count(len(T))
    draw(page, RING)
    expect(page.locator("#verdict")).to_have_text("Probably a new character")
    expect(page.locator("#earlier figure")).to_have_class(["", "new"])
    page.close()


@pytest.mark.parametrize(("width", "height"), [(375, 600), (667, 340), (1280, 560)])
def test_a_finger_draws_and_every_result_is_on_a_small_screen(address, browser, width, height):
    from playwright.sync_api import expect

    page = browser.new_page(has_touch=True, is_mobile=True, viewport={"width": width, "height": height})
    page.goto(address)
    screen = page.context.new_cdp_session(page)
    for keep in (True, False):
        for i, (x, y) in enumerate(places(page, Z[0])):
            kind = "touchMove" if i else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(page.locator("#examples svg")).to_have_count(9)
        if keep:
            page.click("#keep")
    for part in ("#pad", "#keep", "#parse", "#examples", "#earlier .match"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, width]
    page.close()
