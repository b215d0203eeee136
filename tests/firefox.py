"""Drive an installed Firefox over WebDriver BiDi. Playwright drives only a build of its own."""

import json
import subprocess
from contextlib import contextmanager
from itertools import count

from browsing import program
from servers import wait_for
from websockets.sync.client import connect


class Tab:
    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def text(self, selector):
        return self._evaluate(f"document.querySelector({selector!r})?.textContent").get("value")

    def click(self, selector):
        """With the pointer, as a person does."""
        find = (
            f"e = document.querySelector({selector!r}); e?.scrollIntoView({{block: 'center'}}); e"
        )
        element = {"sharedId": wait_for(lambda: self._evaluate(find).get("sharedId"))}
        steps = [
            {
                "type": "pointerMove",
                "x": 0,
                "y": 0,
                "origin": {"type": "element", "element": element},
            },
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        pointer = {"type": "pointer", "id": "mouse", "actions": steps}
        self._send("input.performActions", context=self._context, actions=[pointer])

    def _evaluate(self, expression):
        target = {"context": self._context}
        return self._send(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )["result"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(120))
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def firefox(profile):
    command = [program("firefox-esr", "firefox"), "--headless", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--remote-debugging-port=0"], **quiet) as process:
        try:
            announced = profile / "WebDriverBiDiServer.json"
            port = json.loads(wait_for(lambda: announced.exists() and announced.read_text()))[
                "ws_port"
            ]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
