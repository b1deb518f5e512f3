"""The pages, in real Chromium."""

from urllib.parse import quote

import pandas as pd
import pytest
from playwright.sync_api import expect
from visits import enter, lit, stored, wait_until

KEYPAD = dict(zip("123456789", (f"Numpad{digit}" for digit in "789456123"), strict=True))
NEXT = """() => {
  const lit = document.querySelector(".lit"), screen = document.querySelector("section:not([hidden])")?.id;
  return (lit || ["notice", "complete"].includes(screen)) && [lit?.dataset.square ?? screen, tones.at(-1)];
}"""


def key_down(page, **event):
    """A key as the system reports it, which may differ from Playwright's American keyboard."""
    session = page.context.new_cdp_session(page)
    for kind in ("rawKeyDown", "keyUp"):
        session.send("Input.dispatchKeyEvent", {"type": kind, **event})
    lit(page)


def test_a_participant_finishes_all_six_blocks_and_the_export_is_analysed(server, page, cli, tmp_path):
    square = enter(page, server, "PROLIFIC_PID=5f3a&STUDY_ID=study&SESSION_ID=session")
    heard, notices, ruled_out, known = [], 0, set(), {}
    while square != "complete":  # Learns by elimination, from the tones alone.
        if square == "notice":
            notices, ruled_out, known = notices + 1, set(), {}
            page.keyboard.press("Space")
            square = lit(page)
        left = (r for r in (square, *KEYPAD) if (square, r) not in ruled_out and r not in known.values())
        stimulus, response = square, known.get(square) or next(left)
        page.keyboard.press(KEYPAD[response])
        square, pitch = page.wait_for_function(NEXT).json_value()
        heard.append([int(stimulus), int(response), int(pitch > 500)])
        if pitch > 500:
            known[stimulus] = response
        else:
            ruled_out.add((stimulus, response))
    assert notices == 5
    expect(page.get_by_role("link")).to_have_attribute("href", "https://example.org/done?cc=C0DE")

    file = tmp_path / "trials.csv"
    assert cli("experiment", "export", "--data", server.data, "--out", file).status == 0
    trials = pd.read_csv(file).query("participant == '5f3a'")
    assert trials[["stimulus", "response", "correct"]].values.tolist() == heard
    constant = trials[["block_status", "run_status", "prolific_study", "prolific_session"]].drop_duplicates()
    assert constant.values.tolist() == [["complete", "complete", "study", "session"]]
    assert cli("analyze", file, "--out", tmp_path / "analysis").status == 0
    blocks = pd.read_csv(tmp_path / "analysis" / "blocks.csv").query("participant == '5f3a'")
    assert blocks["trials"].tolist() == trials.groupby("block").size().tolist()
    assert blocks["mapping"].nunique() == 6


def test_a_held_key_counts_once(server, page):
    enter(page, server, "participant=held")
    for _ in range(5):
        page.keyboard.down("Numpad5")
        lit(page)
    page.keyboard.up("Numpad5")
    assert len(stored(server, "held")) == 1


def test_keys_answer_by_position_with_numlock_on_or_off_and_on_any_layout(server, page):
    enter(page, server, "participant=keys")
    off = ["Home", "ArrowUp", "PageUp", "ArrowLeft", "Clear", "ArrowRight", "End", "ArrowDown", "PageDown"]
    for names in (off, "789456123"):
        for code, name in zip(KEYPAD.values(), names, strict=True):
            key_down(page, code=code, key=name, isKeypad=True)
    for place, french in zip("QWEASDZXC", "azeqsdwxc", strict=True):
        key_down(page, code=f"Key{place}", key=french)
    key_down(page, code="Home", key="Home")
    key_down(page, code="Digit7", key="7")
    key_down(page, code="KeyC", key="c", modifiers=2)
    trials = stored(server, "keys")
    assert "".join(trials["response"]) == "123456789" * 3
    assert trials["device"].tolist() == ["keypad"] * 18 + ["keyboard"] * 9


def test_a_press_during_feedback_is_not_an_answer(start_server, page):
    server = start_server("--pause", 60, "--visible-cue")
    square = enter(page, server, "participant=eager")
    page.keyboard.press(KEYPAD[square])
    expect(page.locator("#cue")).to_have_text("✓")
    page.keyboard.press("Numpad1")
    page.locator('[data-square="2"]').click()
    page.reload()
    wrong = "2" if lit(page) == "1" else "1"
    page.keyboard.press(KEYPAD[wrong])
    expect(page.locator("#cue")).to_have_text("✗")
    assert stored(server, "eager")["response"].tolist() == [square, wrong]


def test_reaction_time_runs_from_the_stimulus_to_the_press(server, page):
    enter(page, server, "participant=timed")
    page.evaluate("""() => {
      window.times = [];
      addEventListener("keydown", (event) => times.push(event.timeStamp), true);
      new MutationObserver(() => document.querySelector(".lit") && times.push(performance.now()))
        .observe(document.body, { subtree: true, attributeFilter: ["class"] });
    }""")
    for _ in range(2):
        page.wait_for_timeout(200)
        page.keyboard.press("Numpad1")
        lit(page)
    _, shown, pressed, _ = page.evaluate("times")
    assert stored(server, "timed")["rt"].iloc[1] == pytest.approx((pressed - shown) / 1000, abs=0.05)


def test_a_reload_and_a_second_tab_go_on_at_the_same_trial(server, page):
    enter(page, server, "participant=tabs")
    page.keyboard.press("Numpad7")
    square = lit(page)
    page.reload()
    second = page.context.new_page()
    second.goto(page.url)
    assert lit(page) == lit(second) == square
    second.keyboard.press("Numpad8")
    square = lit(second)
    page.keyboard.press("Numpad9")  # An answer to a trial that is over.
    assert lit(page) == square
    assert page.evaluate("tones") == []
    assert stored(server, "tabs")[["response", "interrupted"]].values.tolist() == [["1", 0], ["2", 1]]


@pytest.mark.parametrize("lost", ["request", "reply"])
@pytest.mark.parametrize("reload", [False, True])
def test_a_dropped_connection_loses_and_doubles_nothing(server, page, lost, reload):
    def drop(route):
        if lost == "reply":
            route.fetch()
        route.abort()

    name = f"dropped-{lost}-{reload}"
    page.route("**/api/press", drop)  # Before the page loads; a later route can miss the next request.
    enter(page, server, f"participant={name}")
    page.keyboard.press("Numpad4")
    expect(page.locator("#offline")).to_be_visible()
    page.keyboard.press("Numpad6")
    assert len(page.evaluate("tones")) == 2  # Only the sound check's.
    if reload:
        page.reload()
    page.unroute_all(behavior="ignoreErrors")
    lit(page)
    expect(page.locator("#offline")).to_be_hidden()
    trial = stored(server, name).iloc[0]
    assert (len(stored(server, name)), trial["response"]) == (1, "4")
    assert (trial["feedback_shown"], pd.isna(trial["correct"])) == (not reload, reload)


def test_the_page_outlasts_a_killed_server(start_server, page):
    server = start_server()
    square = enter(page, server, "participant=patient")
    server.kill()
    page.keyboard.press("Numpad1")
    expect(page.locator("#offline")).to_be_visible()
    server.start()
    lit(page)
    assert stored(server, "patient")[["stimulus", "response"]].values.tolist() == [[square, "7"]]


def test_a_phone_without_sound(server, new_browser):
    page = new_browser(viewport={"width": 320, "height": 568}, has_touch=True, is_mobile=True).new_page()
    page.add_init_script("delete window.AudioContext")
    enter(page, server, "participant=phone")
    for label in "39":
        expect(page.locator(f'[data-square="{label}"]')).to_be_in_viewport(ratio=1)
        page.locator(f'[data-square="{label}"]').tap()
        lit(page)
    page.get_by_text("Stop taking part").tap()
    page.get_by_role("button", name="Yes, stop").tap()
    expect(page.get_by_text("Your session has ended")).to_be_visible()
    wait_until(lambda: stored(server, "phone")["run_status"].iloc[0] == "abandoned", page)
    trials = stored(server, "phone")[["response", "device", "visible_cue", "block_status"]]
    assert trials.values.tolist() == [[label, "touch", 1, "abandoned"] for label in "39"]


def test_people_take_turns_at_one_computer(server, page):
    names = []
    for label in "12":
        enter(page, server, "", sound="Start with")
        page.locator(f'[data-square="{label}"]').click()
        square = lit(page)
        names.append(page.url.partition("participant=")[2])
        page.goto(server.url)  # With no ID typed, the plain link is the same run.
        assert lit(page) == square
        page.get_by_role("button", name="Not you?").click()
        expect(page.locator("#name")).to_be_visible()
    assert [stored(server, name)["response"].tolist() for name in names] == [["1"], ["2"]]


def test_the_experimenter_watches_and_lets_someone_back_in(start_server, new_browser):
    server, name = start_server(), "<img src=x onerror=alert(1)> & co"
    square = server.client(name).play(5)["stimulus"]
    page, live = new_browser().new_page(), new_browser().new_page()
    page.goto(f"{server.url}/?participant={quote(name)}")
    expect(page.get_by_role("alert")).to_contain_text("in use in another browser")

    live.goto(f"{server.url}/experimenter?secret={server.secret}")
    expect(live.locator("article h2")).to_have_text(name)
    expect(live.locator("figcaption span")).to_have_text("5 trials, 5 right, unfinished")
    expect(live.locator(".where")).to_have_text("block 1 of 6, trial 6")
    expect(live.locator("polyline.person")).to_have_attribute("points", "0,2 30,2 60,2 90,2 120,2")
    expect(live.locator("polyline.ideal")).not_to_have_attribute("points", "", timeout=180_000)
    live.on("dialog", lambda dialog: dialog.accept())
    live.get_by_role("button", name="New link").click()
    expect(live.locator("#link")).not_to_be_empty()
    page.goto(live.locator("#link").input_value())
    assert lit(page) == square
    assert "key" not in page.url


@pytest.mark.parametrize(
    ("board", "keys", "responses"),
    [
        ("grid = [4, 4]", ["Digit1", "KeyR", "KeyV"], ["1", "8", "16"]),
        ('stimuli = ["<i>", "b", "c"]\nresponses = ["<yes>", "no"]', ["Digit2", "Numpad1"], ["no", "<yes>"]),
        ('stimuli = ["cat", "dog"]\nresponses = ["F", "J"]', ["j", "f"], ["J", "F"]),
    ],
)
def test_other_tasks_and_wording(start_server, page, tmp_path, board, keys, responses):
    (tmp_path / "task.toml").write_text(f'{board}\nblocks = [{{ mapping = "random", trials = 20 }}]')
    (tmp_path / "consent.md").write_text("# Our *own* consent")
    (tmp_path / "how.html").write_text("<h1>Our own instructions</h1>")
    files = {"--task": "task.toml", "--consent": "consent.md", "--instructions": "how.html"}
    server = start_server("--pause", 0, *(f"{option}={tmp_path / name}" for option, name in files.items()))
    enter(page, server, "participant=other")
    expect(page.locator("#consent h1, #instructions h1")).to_have_text(
        ["Our own consent", "Our own instructions"]
    )
    for key in keys:
        page.keyboard.press(key)
        lit(page)
    page.locator("[data-square]").last.click()
    lit(page)
    last = page.locator("[data-square]").last.get_attribute("data-square")
    assert stored(server, "other")["response"].tolist() == [*responses, last]
