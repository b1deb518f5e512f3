"""What real participants do to the page: on phones, on bad connections, and with second thoughts."""

import json
import signal

import pytest
from playwright.sync_api import expect
from visits import PHONE, click, enter, lit, stored, wait_until

from inducta.experiment import export
from inducta.experiment.store import reading

RETURN = "Please return your submission"
SENTENCE = "The farmer sleeps in the shade of an old oak tree, dreaming of harvests to come. " * 3
WORDS = [
    "strongly disagree",
    "disagree",
    "somewhat disagree",
    "somewhat agree",
    "agree",
    "incomprehensibilities",
]
SPILLING = """() => [...document.querySelectorAll("#card, #board > div, #cue, nav")].filter((box) => {
  const { top, left, bottom, right } = box.getBoundingClientRect();
  const outside = top < 0 || left < 0 || bottom > innerHeight || right > innerWidth;
  const spills = box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight;
  return outside || (spills && box.id !== "cue");
}).map((box) => box.outerHTML)"""


def runs(server, participant):
    with reading(server.data) as store:
        query = "SELECT * FROM runs JOIN setups USING (setup) WHERE participant = ?"
        return store.execute(query, (participant,)).fetchall()


class Finger:
    def __init__(self, page):
        self._session = page.context.new_cdp_session(page)

    def __call__(self, kind, box=None, lower=0):
        points = (
            [{"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2 + lower}] if box else []
        )
        self._session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})


def test_only_a_deliberate_tap_is_an_answer_and_everything_fits_a_phone(start_server, new_browser, tmp_path):
    task = f'stimuli = ["{SENTENCE}"]\nresponses = {WORDS}\nblocks = [{{ trials = 1 }}, {{ trials = 9 }}]'
    (tmp_path / "task.toml").write_text(task)
    server = start_server("--task", tmp_path / "task.toml", "--pause", 0)
    page = new_browser(**PHONE).new_page()
    page.clock.install()
    page.goto(f"{server.url}/?participant=thumb")
    click(page, "I agree")
    expect(page.get_by_text("press the key")).to_be_hidden()
    click(page, "Continue")
    page.get_by_role("button", name="Start with").click(trial=True)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)  # The second tap comes with no time between.
    page.get_by_role("button", name="Start with").tap()
    finger, button = Finger(page), page.locator("[data-square]").first
    expect(button).to_be_visible()
    finger("Start", button.bounding_box())
    finger("End")
    page.clock.resume()
    lit(page)
    for kind, lower in (("Start", 0), ("Move", 30), ("Move", 60)):
        finger(kind, button.bounding_box(), lower)
    finger("End")

    finger("Start", page.locator("[data-square]").last.bounding_box())
    page.wait_for_timeout(600)
    assert stored(server, "thumb").empty
    finger("End")
    expect(page.get_by_role("heading", name="New round")).to_be_visible()
    assert stored(server, "thumb")[["response", "device"]].values.tolist() == [[WORDS[-1], "touch"]]
    click(page, "Continue")
    lit(page)
    for width, height in ((360, 640), (568, 300)):
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(f"() => ({SPILLING})().length === 0")


def test_declining_stores_nothing_and_prolific_is_told_to_return(server, page):
    page.goto(f"{server.url}/?participant=ID&PROLIFIC_PID=unsure")
    click(page, "No, I do not")
    expect(page.get_by_text(RETURN)).to_be_visible()
    assert not runs(server, "unsure") and page.evaluate("localStorage.length") == 0

    enter(page, server, "participant=ID&PROLIFIC_PID=unsure&STUDY_ID=first")
    (run,) = runs(server, "unsure")
    assert 0.5 < run["started"] - run["consented"] < 300
    page.context.set_offline(True)
    page.keyboard.press("Numpad1")
    click(page, "Stop taking part", "Yes, stop")
    expect(page.get_by_text(RETURN)).to_be_visible()
    context, link = page.context, page.url
    page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(link)
    expect(page.get_by_text("Your session has ended")).to_be_visible()
    assert stored(server, "unsure")[["run_status", "feedback_shown"]].values.tolist() == [["abandoned", 0]]
    page.goto(link.replace("first", "second"))
    expect(page.get_by_role("alert")).to_contain_text("taken part in this study before")


def test_a_taken_id_can_be_corrected_and_the_marks_belong_to_the_run(server, new_browser):
    server.client("taken").send("join")
    page = new_browser().new_page()
    page.goto(f"{server.url}/?participant=ID")
    page.locator("#name").fill("taken")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("in use")
    page.locator("#name").fill("deaf")
    page.keyboard.press("Enter")
    click(page, "Continue", "Start with")
    lit(page)

    page = new_browser().new_page()
    page.goto(f"{server.url}/?participant=deaf#key={server.experimenter('readmit', 'deaf')['key']}")
    lit(page)
    click(page, "Instructions")
    expect(page.locator(".lit")).to_have_count(0)
    page.keyboard.press("Numpad1")
    click(page, "Continue")
    lit(page)
    page.evaluate("""const look = () => (window.painted ||= cue.textContent);
        new MutationObserver(() => requestAnimationFrame(look)).observe(cue, { childList: true })""")
    click(page, "row 1, column 2")
    page.wait_for_function("() => ['✓', '✗'].includes(window.painted)")  # even with no pause
    assert stored(server, "deaf")[["response", "visible_cue", "interrupted"]].values.tolist() == [["2", 1, 1]]
    page.get_by_label("Show ✓ and ✗").uncheck()
    wait_until(lambda: not runs(server, "deaf")[0]["cue"], page)


def test_wording_binds_is_remembered_and_is_recorded_as_it_was_seen(start_server, page, tmp_path, cli):
    (tmp_path / "old.html").write_text(
        '<style>button { display: none }</style><h1 id="instructions">Approved</h1>'
        '<p id="consent" class="lit"><form><label><input type="checkbox" id="name" required> I am over 18'
        "</label></form></section>"
    )
    (tmp_path / "new.md").write_text("Amended")
    server = start_server("--consent", tmp_path / "old.html", "--completion-url", "https://example.org/done")
    page.goto(f"{server.url}/?participant=early")
    click(page, "I agree")
    page.get_by_label("I am over 18").check()
    for options in (["--consent", tmp_path / "new.md"], []):
        server.kill()
        server.options = list(map(str, options))
        server.start()
    assert all(
        part in server.printed for part in ("Amended", "example.org/done", "braun2010", "so far: none")
    )
    click(page, "I agree", "Continue", "I heard both")
    assert lit(page) in "123456789"
    assert "Approved" in json.loads(runs(server, "early")[0]["definition"])["consent"]

    (tmp_path / "field.html").write_text('<p>Name: <input id="name">')
    done = cli("experiment", "serve", "--data", tmp_path / "data", "--consent", tmp_path / "field.html")
    assert "would not be stored" in done.err and not (tmp_path / "data").exists()


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs to freeze a process")
def test_a_frozen_server_and_a_failed_script_are_explained(server, new_browser):
    page, live = new_browser().new_page(), new_browser().new_page()
    page.add_init_script("delete AbortSignal.timeout; delete Array.prototype.at; navigator.audioSession = {}")
    enter(page, server, "participant=Émile")
    assert page.evaluate("navigator.audioSession.type") == "playback"
    live.route("**/observer?*", lambda route: route.abort())
    live.goto(f"{server.url}/experimenter?secret={server.secret}")
    live.get_by_label("Find an ID").fill("émile")
    expect(live.locator("article h2")).to_have_text(["Émile"])
    live.get_by_role("button", name="New link").focus()
    server.client("emile2").send("join")
    expect(live.locator("article")).to_have_count(2)
    expect(live.get_by_role("button", name="New link").last).to_be_focused()

    live.on("dialog", lambda dialog: dialog.accept())
    live.route("**/abandon", lambda route: route.abort())
    live.get_by_role("button", name="End run").first.click()
    server.process.send_signal(signal.SIGSTOP)
    try:
        page.keyboard.press("Numpad1")
        expect(page.locator("#offline")).to_be_visible()
        expect(live.locator("#offline")).to_be_visible()
    finally:
        server.process.send_signal(signal.SIGCONT)
    lit(page)
    expect(live.locator("#offline")).to_be_hidden()
    expect(live.get_by_text("That did not go through")).to_be_visible()

    live.goto(f"{server.url}/experimenter?secret=old")
    expect(live.locator("p")).to_contain_text("no longer works")
    page.route("**/keys.js", lambda route: route.abort())
    page.reload()
    expect(page.get_by_text("If nothing happens, reload")).to_be_visible()


def test_questions_practice_pictures_misses_and_a_bonus(start_server, page, tmp_path):
    drawing = (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {0}"><script>self.ran = 1</script></svg>'
    )
    for size, name in enumerate(("good", "bad"), 1):
        (tmp_path / f"{name}.svg").write_text(drawing.format(size))
    (tmp_path / "task.toml").write_text(
        'trials = 5\npractice = 1\ndeadline = 600\npictures.options = "*.svg"\nbonus.per_point = 0.01\n'
        'questions = [{ ask = "Is <b> bold?", answers = ["Yes", "No"], right = "No" }]\n'
        'environment = { kind = "bandit", means = [30, 30.5], sd = 1, forgone = true }'
    )
    server = start_server("--task", tmp_path / "task.toml", "--pause", 0)
    page.clock.install()
    page.goto(f"{server.url}/?participant=paid")
    click(page, "I agree")
    for choice in ("Yes", "No"):
        click(page, "Continue")
        page.get_by_role("group", name="Is <b> bold?").get_by_label(choice).check()
        click(page, "Check my answers")
    for notice, misses in (("Practice", 0), ("The practice is over", 3), ("Are you still there?", 0)):
        expect(page.get_by_role("heading", name=notice, exact=True)).to_be_visible()
        page.keyboard.press("Enter")
        for _ in range(misses):
            lit(page)
            page.clock.fast_forward(601_000)
        if not misses:
            lit(page)
            page.keyboard.press("Digit1")
    lit(page)
    assert (
        page.evaluate("[...board.querySelectorAll('img')].map((image) => image.naturalWidth > 0)")
        == [True] * 2
    )
    assert ".svg" in page.content() and "good" not in page.inner_html("#trials")
    picture = page.locator("#board img").first.evaluate("(image) => image.src")
    page.keyboard.press("Digit2")
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()

    trials = export(server.data)
    assert trials["response"].isna().tolist() == trials["rt"].isna().tolist() == [True] * 3 + [False] * 2
    points = int(trials["outcome"].sum())
    expect(page.locator("#earned")).to_have_text(f"Your points: {points}. Your bonus: 0.{points}.")
    page.goto(picture)
    assert page.evaluate("self.ran") is None
