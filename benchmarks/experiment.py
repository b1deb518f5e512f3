"""The experiment's server under load, and the time from a key press to its tone.

Starts its own server on loopback, with a temporary data folder, and stops it. The load runs with the
experimenter's page being polled, ideal observer included. The second part needs Playwright and Chromium.
"""

import asyncio
import json
import random
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from inducta.experiment import export

PARTICIPANTS, PRESSES_A_SECOND, SECONDS = 200, 2, 30
LOAD_TARGET_MS, FRAME_MS = 50, 1000 / 60
KEY_PRESSES = 150

TIME_TONES = """
window.delays = [];
addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) {
  start.call(this, when);
  if (window.pressed) delays.push(performance.now() - pressed);
  window.output = 1000 * (this.context.baseLatency + this.context.outputLatency);
};
"""


@contextmanager
def serving(data: str) -> Iterator[tuple[int, str]]:
    command = [sys.executable, "-m", "inducta", "experiment", "serve", "--data", data, "--port", "0"]
    with subprocess.Popen([*command, "--pause", "0.1"], stdout=subprocess.PIPE, text=True) as server:
        try:
            server.stdout.readline()
            port, secret = re.search(r":(\d+)/\S+secret=(\S+)", server.stdout.readline()).groups()
            yield int(port), secret
        finally:
            server.terminate()


async def request(connection, line: str, key: str = "", **message) -> dict:
    """One exchange on an open connection. An HTTP library would cost more CPU than the server measured."""
    reader, writer = connection
    body = json.dumps(message) if message else ""
    head = f"Host: localhost\r\nAuthorization: Bearer {key}\r\nContent-Length: {len(body)}"
    writer.write(f"{line} HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
    reply = await reader.readuntil(b"\r\n\r\n")
    answer = await reader.readexactly(int(re.search(rb"content-length: (\d+)", reply)[1]))
    if not reply.startswith(b"HTTP/1.1 200"):
        raise RuntimeError(answer)
    return json.loads(answer)


async def participate(port: int, name: str, start: float) -> tuple[list[str], list[float]]:
    """The responses given, and each one's wait from when it was due, so that falling behind counts."""
    connection, key = await asyncio.open_connection("127.0.0.1", port), secrets.token_hex(16)
    await request(connection, "POST /api/join", key, participant=name)
    rng, responses, waits = random.Random(name), [], []
    phase = rng.random()
    for number in range(1, SECONDS * PRESSES_A_SECOND + 1):
        due = start + (number + phase) / PRESSES_A_SECOND
        await asyncio.sleep(due - time.perf_counter())
        responses.append(str(rng.randint(1, 9)))
        press = {"number": number, "nonce": str(number), "response": responses[-1], "rt": 0.2, "shown": due}
        flags = {"device": "keypad", "visible_cue": False, "interrupted": False}
        await request(connection, "POST /api/press", key, participant=name, **press, **flags)
        waits.append(1000 * (time.perf_counter() - due))
    connection[1].close()
    return responses, waits


async def watch(port: int, secret: str, question: str) -> None:
    connection = await asyncio.open_connection("127.0.0.1", port)
    try:
        while True:
            await request(connection, f"GET /experimenter/{question}?secret={secret}")
            await asyncio.sleep(2)
    finally:
        connection[1].close()


async def load(port: int, secret: str, data: str) -> None:
    names, start = [f"p{number}" for number in range(PARTICIPANTS)], time.perf_counter() + 1
    async with asyncio.timeout(2 * SECONDS), asyncio.TaskGroup() as tasks:
        watchers = [tasks.create_task(watch(port, secret, question)) for question in ("overview", "observer")]
        results = await asyncio.gather(*(participate(port, name, start) for name in names))
        for watcher in watchers:
            watcher.cancel()
    sent = {name: responses for name, (responses, _) in zip(names, results, strict=True)}
    stored = export(data).groupby("participant")["response"].apply(list).to_dict()
    waits = np.concatenate([waits for _, waits in results])
    print(f"{PARTICIPANTS} participants, {PRESSES_A_SECOND} presses a second each, for {SECONDS} s")
    print(f"  {len(waits):,} presses sent, {sum(map(len, stored.values())):,} stored")
    print(f"  every run is stored exactly as sent: {sent == stored}")
    print(f"  answered in {summary(waits)}")
    print(f"  within {LOAD_TARGET_MS} ms: {np.mean(waits <= LOAD_TARGET_MS):.2%} (target 99%)")


def key_to_tone(port: int) -> None:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        print("Key press to tone: not measured, as Chromium is not on the PATH.")
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=program, args=quiet).new_page()
        page.add_init_script(TIME_TONES)
        page.goto(f"http://127.0.0.1:{port}/?participant=alone")
        for name in ("I agree", "Continue", "I heard both"):
            page.get_by_role("button", name=name).click()
        for _ in range(KEY_PRESSES):
            page.locator(".lit").wait_for()
            time.sleep(0.05)
            page.keyboard.press("Numpad5")
            time.sleep(0.1)
        delays, output = page.evaluate("[delays, output]")
    print(f"One participant, {len(delays)} presses, from the key event to the tone's start")
    print(f"  {summary(delays)} (aim: under a frame, {FRAME_MS:.1f} ms)")
    print(f"  the browser reports a further {output:.0f} ms for this machine's sound output")


def summary(times) -> str:
    return "median {:.1f} ms, 95% {:.1f} ms, 99% {:.1f} ms".format(*np.percentile(times, [50, 95, 99]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data, serving(data) as (port, secret):
        key_to_tone(port)
    with tempfile.TemporaryDirectory() as data, serving(data) as (port, secret):
        asyncio.run(load(port, secret, data))
