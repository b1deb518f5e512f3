import http.client
import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from inducta.experiment import export
from inducta.learning.procedure import Run
from inducta.learning.task import braun2010


class Presser:
    """Presses as fast as it can, and like the page resends a press that got no answer."""

    def __init__(self, client):
        self.client, self.acknowledged = client, []
        self.state = client.send("join")

    def press(self):
        number = len(self.acknowledged) + 1
        response = str(random.Random(number).randint(1, 9))
        reply = self.client.press(number, response)
        self.acknowledged.append([self.state["stimulus"], response, reply["correct"]])
        self.state = reply

    def press_until_killed(self, under_way):
        # The press that was in flight may or may not have been stored.
        stored = self.client.send("state")["number"] - 1
        assert stored - len(self.acknowledged) in (0, 1)
        under_way.set()
        try:
            while True:
                self.press()
        except (OSError, http.client.HTTPException):
            return


def test_fifty_kills_lose_no_acknowledged_press_and_double_none(start_server):
    server, moments = start_server(), random.Random(0)
    pressers = [Presser(server.client(f"p{number}")) for number in range(4)]
    with ThreadPoolExecutor(len(pressers)) as pool:
        for _ in range(50):
            under_way = [Event() for _ in pressers]
            running = pool.map(Presser.press_until_killed, pressers, under_way)
            for event in under_way:
                event.wait(30)
            time.sleep(moments.uniform(0, 0.05))
            server.kill()
            list(running)
            server.start()
    for presser in pressers:
        presser.press()

    for presser, (_, rows) in zip(pressers, export(server.data).groupby("participant"), strict=True):
        assert len(rows) > 1
        assert rows[["stimulus", "response", "correct"]].values.tolist() == presser.acknowledged
        run = Run(braun2010(), rows["group"].iloc[0], int(rows["seed"].iloc[0]))
        assert [run.answer(response).stimulus for response in rows["response"]] == list(rows["stimulus"])
