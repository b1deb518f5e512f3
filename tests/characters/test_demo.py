"""The drawing page, against a server that the test starts."""

import signal
import subprocess
import sys

import httpx
import pytest

T = [[(20, 25), (85, 25)], [(52, 25), (52, 85)]]
Z = [[(20, 20), (80, 20), (20, 80), (80, 80)]]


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


def test_a_port_in_use_is_a_plain_error(address, cli):
    run = cli("characters", "demo", "--port", address.rsplit(":", 1)[1].strip("/"))
    assert run.status == 1 and "Cannot listen" in run.err


def places(page, stroke):
    box = page.locator("#pad").bounding_box()
    return [(box["x"] + x * box["width"] / 105, box["y"] + y * box["height"] / 105) for x, y in stroke]


def draw(page, strokes):
    for stroke in strokes:
        first, *rest = places(page, stroke)
        page.mouse.move(*first)
        page.mouse.down()
        for point in rest:
            page.mouse.move(*point, steps=4)
        with page.expect_response("**/drawing"):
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
    expect(page.locator("#earlier figure")).to_have_class(["", "best", ""])
    page.click("#undo")
    expect(page.locator("#earlier .best")).to_contain_text("None of these")
    expect(page.locator("#account")).to_contain_text("1 stroke ")
    page.click("#clear")
    expect(page.locator("#examples svg")).to_have_count(0)
    assert not errors
    page.close()


def test_drawing_with_a_finger_on_a_phone(address, browser):
    from playwright.sync_api import expect

    page = browser.new_page(has_touch=True, is_mobile=True, viewport={"width": 375, "height": 700})
    page.goto(address)
    screen = page.context.new_cdp_session(page)
    for i, (x, y) in enumerate(places(page, Z[0])):
        kind = "touchMove" if i else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#examples svg")).to_have_count(9)
    assert page.evaluate("[scrollY, document.documentElement.scrollWidth]") == [0, 375]
    page.close()
