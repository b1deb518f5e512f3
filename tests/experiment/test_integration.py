"""With other programs, all on loopback. Each test is skipped where its program is not installed."""

import json
import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect
from visits import KEY, click, lit, play, study_of, wait_until

from inducta import Block, load_task
from inducta.experiment import export, export_bids, export_bonuses
from inducta.experiment.messages import Join

MANUAL = (Path(__file__).parents[2] / "docs" / "experiment.md").read_text(encoding="utf-8")
TASK = 'based_on = "two-step"\ntrials = 2\nbonus = { per_point = 0.5, base = 1 }'
PID = "5f3a9c0b7e1d4a2f8b6c3e90"
PROXIES = {
    "nginx": (
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log access.log; "
        "client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; "
        "scgi_temp_path tmp; server { listen 127.0.0.1:PORT; RULES } }",
        ["-p", ".", "-e", "error.log", "-c", "proxy.conf"],
    ),
    "caddy": (
        "{\nadmin off\nauto_https off\n}\nhttp://127.0.0.1:PORT {\nbind 127.0.0.1\nRULES\n}",
        ["run", "--adapter", "caddyfile", "--config", "proxy.conf"],
    ),
}


def installed(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on the PATH")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, folder):
    home = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
    with subprocess.Popen(command, cwd=folder, env=os.environ | home) as process:
        try:
            yield
        finally:
            process.terminate()


class Prolific(BaseHTTPRequestHandler):
    """Fills in the study link, sends a participant there, and takes completion codes."""

    def do_GET(self):
        if self.path == "/start":
            link = self.server.link
            for name, value in {"PROLIFIC_PID": PID, "STUDY_ID": "study1", "SESSION_ID": "visit1"}.items():
                link = link.replace(f"{{{{%{name}%}}}}", value)
            self.send_response(302)
            self.send_header("Location", link)
        else:
            self.server.codes += re.findall(r"^/submissions/complete\?cc=(\w+)", self.path)
            self.send_response(200)
        self.end_headers()


@pytest.fixture
def prolific():
    with ThreadingHTTPServer(("127.0.0.1", 0), Prolific) as site:
        site.url, site.codes = f"http://127.0.0.1:{site.server_port}", []
        Thread(target=site.serve_forever).start()
        yield site
        site.shutdown()


@pytest.mark.parametrize("proxy", PROXIES)
def test_from_prolific_through_a_proxy_set_up_as_in_the_manual(start_server, page, prolific, tmp_path, proxy):
    program, (frame, arguments), port = installed(proxy), PROXIES[proxy], free_port()
    (tmp_path / "task.toml").write_text(TASK)
    done = f"{prolific.url}/submissions/complete?cc=C0DE"
    server = start_server("--task", tmp_path / "task.toml", "--pause", 0, "--completion-url", done)
    rules = re.search(rf"```text\n({'location' if proxy == 'nginx' else 'redir'}.*?)```", MANUAL, re.S)[1]
    rules = rules.replace(":8000", f":{server.port}")
    (tmp_path / "proxy.conf").write_text(frame.replace("PORT", str(port)).replace("RULES", rules))
    study = f"http://127.0.0.1:{port}/study"
    prolific.link = study + re.search(r"\?PROLIFIC_PID=\S+", MANUAL)[0]  # without the last slash

    with running([program, *arguments], tmp_path):
        wait_until(lambda: is_open(port), page)
        page.goto(f"{prolific.url}/start")
        click(page, "I agree", "Continue")
        for _ in range(4):
            lit(page)
            page.keyboard.press("1")
        page.get_by_role("link", name="Confirm").click()
        wait_until(lambda: prolific.codes == ["C0DE"], page)
        page.route("**/observer?*", lambda route: route.abort())
        page.goto(f"{study}/experimenter?secret={server.secret}")
        expect(page.locator("article h2")).to_have_text(PID)
        server.kill()
        expect(page.locator("#offline")).to_be_visible()
    assert not any(word in log.read_text() for log in tmp_path.glob("*.log") for word in (PID, server.secret))

    export_bonuses(server.data, tmp_path / "bonus.csv", study="study1")
    assert (
        tmp_path / "bonus.csv"
    ).read_text() == f"{PID},{1 + export(server.data)['outcome'].sum() / 2:.2f}\n"


def test_the_bids_validator_finds_no_error(tmp_path):
    validator = installed("bids-validator-deno")
    task = replace(load_task("two-step"), groups={"1": [Block(trials=6)]}, deadline=2)
    with study_of(tmp_path / "data", task) as study:
        play(study, lambda state: state["options"][0] if (state["number"] + state["stage"]) % 4 else None)
        study.join(Join(participant="idle"), KEY)
    export_bids(tmp_path / "data", tmp_path / "bids")
    quiet = os.environ | {"DENO_NO_UPDATE_CHECK": "1"}
    report = subprocess.run(
        [validator, "--json", tmp_path / "bids"], capture_output=True, env=quiet, check=False
    )
    report = json.loads(report.stdout)
    assert report["summary"]["subjects"] == ["001"]
    assert [issue for issue in report["issues"]["issues"] if issue["severity"] == "error"] == []


def test_a_study_runs_in_firefox(start_server, prolific, tmp_path):
    """Playwright drives only its own build of Firefox, so this uses Mozilla's driver."""
    program, port = installed("firefox-esr"), free_port()
    driver = pytest.importorskip("marionette_driver.marionette")
    (tmp_path / "task.toml").write_text('based_on = "rules"\ntrials = 4\ndeadline = 600')
    server = start_server("--task", tmp_path / "task.toml", "--pause", 0)
    # Whatever Firefox would fetch by itself ends at the stand-in.
    preferences = {"marionette.port": port, "network.proxy.type": 1, "network.dns.disabled": True}
    for scheme in ("http", "ssl"):
        preferences |= {
            f"network.proxy.{scheme}": "127.0.0.1",
            f"network.proxy.{scheme}_port": prolific.server_port,
        }
    (tmp_path / "user.js").write_text(
        "".join(f"user_pref({json.dumps(pair)[1:-1]});" for pair in preferences.items())
    )

    with running([program, "--headless", "--marionette", "--profile", tmp_path], tmp_path):
        firefox = driver.Marionette("127.0.0.1", port=port)
        firefox.raise_for_port(timeout=120)
        firefox.start_session()
        firefox.timeout.implicit = 60
        firefox.navigate(f"{server.url}/?participant=fox")
        for screen in ("consent", "instructions", "sound", "notice"):
            firefox.find_element("css selector", f"#{screen}:not([hidden], .settling) .primary").click()
        for key in "jkl":
            firefox.find_element("css selector", ".lit img")
            firefox.actions.sequence("key", "keys").send_keys(key).perform()
        firefox.find_element("css selector", ".open [data-square=k]").click()
        firefox.find_element("css selector", "#complete:not([hidden])")
    assert export(server.data)[["response", "device"]].values.tolist() == [
        *([key, "keyboard"] for key in "jkl"),
        ["k", "mouse"],
    ]
