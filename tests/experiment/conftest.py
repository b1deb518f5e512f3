import http.client
import json
import re
import secrets
import subprocess
import sys

import pytest

LISTEN = """
window.tones = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  tones.push(this.frequency.value);
  start.call(this, when);
};
"""


class Server:
    """`inducta experiment serve` in a process of its own, on loopback."""

    def __init__(self, data, *options):
        self.data, self.options, self.port = data, [str(option) for option in options], 0
        self.start()

    def start(self):
        command = ["experiment", "serve", "--data", self.data, "--port", str(self.port), *self.options]
        self.process = subprocess.Popen([sys.executable, "-m", "inducta", *command], stdout=subprocess.PIPE)
        with self.process.stdout as printed:
            links = [printed.readline().decode()]
            while links[-1] and not links[-1].startswith("Completion"):
                links.append(printed.readline().decode())
        self.printed = "".join(links)
        self.url, port, self.secret = re.search(r"(http://127.0.0.1:(\d+))\S+secret=(\S+)", links[1]).groups()
        self.port = int(port)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def experimenter(self, path, participant=None):
        method, body = ("POST", json.dumps({"participant": participant})) if participant else ("GET", None)
        status, answer = self.request(method, f"/experimenter/{path}?secret={self.secret}", body)
        assert status == 200, answer
        return answer if path.endswith(".csv") else json.loads(answer)

    def client(self, participant):
        return Client(self, participant)


class Client:
    """Sends what the participant's page sends."""

    def __init__(self, server, participant):
        self.server, self.participant, self.key = server, participant, secrets.token_hex(16)

    def send(self, action, **message):
        body = json.dumps({"participant": self.participant, **message})
        status, answer = self.server.request(
            "POST", f"/api/{action}", body, {"Authorization": f"Bearer {self.key}"}
        )
        return json.loads(answer) if status == 200 else status

    def press(self, number, response="1", **changes):
        details = {"rt": 0.5, "shown": 1e9 + number, "device": "mouse", "nonce": f"nonce{number}"}
        flags = {"visible_cue": False, "interrupted": False}
        return self.send("press", number=number, response=response, **(details | flags | changes))

    def play(self, trials):
        """Join, and answer each stimulus with its own label."""
        state = self.send("join")
        for _ in range(trials):
            state = self.press(state["number"], state["stimulus"])
        return state


def _servers(tmp_path_factory):
    started = []

    def start(*options):
        started.append(Server(tmp_path_factory.mktemp("experiment") / "data", *options))
        return started[-1]

    yield start
    for server in started:
        server.kill()


@pytest.fixture
def start_server(tmp_path_factory):
    yield from _servers(tmp_path_factory)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server of the paper's task, which a module's tests share under different IDs."""
    for start in _servers(tmp_path_factory):
        yield start("--pause", 0, "--seed", 1, "--completion-url", "https://example.org/done?cc=C0DE")


@pytest.fixture
def new_browser(browser):
    """Makes browser profiles that share nothing. No page may fail, or reach beyond its server."""
    contexts, faults = [], []

    def make(**options):
        context = browser.new_context(**options)
        context.add_init_script(LISTEN)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
        contexts.append(context)
        return context

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_browser):
    return new_browser().new_page()
