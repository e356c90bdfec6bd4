"""The report in a real Chromium, watched over its DevTools pipe."""

import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from report.made_up import PAPERS, make_dataset, make_run

from asmpipe.report.page import write_report

pytestmark = pytest.mark.browser

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-pipe",
]
PICTURES = "[...document.images].map(image => image.naturalWidth > 0)"


class Browser:
    def __init__(self, process):
        self.process, self.received, self.buffer, self.session = process, [], b"", {}

    def wait(self, wanted):
        while not (found := [message for message in self.received if wanted(message)]):
            chunk = self.process.stdout.read1()
            assert chunk, "Chromium stopped"
            *messages, self.buffer = (self.buffer + chunk).split(b"\0")
            self.received += map(json.loads, messages)
        return found[0]

    def call(self, method, **params):
        number = len(self.received) + 1
        message = {"id": number, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        return self.wait(lambda message: message.get("id") == number)["result"]

    def events(self, method):
        return [message["params"] for message in self.received if message.get("method") == method]

    def visit(self, page):
        """Its console errors, what it asked for besides itself, and which pictures loaded."""
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Log", "Runtime"):
            self.call(f"{domain}.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        loaded = {
            "name": "networkIdle",
            "loaderId": self.call("Page.navigate", url=page.as_uri())["loaderId"],
        }
        self.wait(lambda message: loaded.items() <= message.get("params", {}).items())
        pictures = self.call("Runtime.evaluate", expression=PICTURES, returnByValue=True)
        errors = self.events("Runtime.exceptionThrown") + self.events("Log.entryAdded")
        errors += [
            call for call in self.events("Runtime.consoleAPICalled") if call["type"] == "error"
        ]
        urls = [event["request"]["url"] for event in self.events("Network.requestWillBeSent")]
        requests = [url for url in urls if not url.startswith(("data:", page.as_uri()))]
        return errors, requests, pictures["result"]["value"]


@pytest.fixture
def browser(tmp_path):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "the browser tests need chromium on PATH"
    flags = [
        *FLAGS,
        f"--user-data-dir={tmp_path / 'profile'}",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    # Chromium reads commands from descriptor 3 and answers on 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", program, *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        yield Browser(process)
        watchdog.cancel()
        process.terminate()


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_report_loads_with_no_error_and_no_request(browser, tmp_path):
    write_report(make_run(make_dataset(tmp_path), PAPERS), tmp_path)
    errors, requests, pictures = browser.visit(tmp_path / "report.html")
    assert errors == []
    assert requests == []
    assert pictures == [True] * len(list(tmp_path.glob("figures/*")))


def test_the_check_sees_errors_and_requests(browser, server, tmp_path):
    page = tmp_path / "bad.html"
    page.write_text(
        f'<img src="{server}/a.png"><img src="absent.png">'
        '<script>console.error("logged"); thrown()</script>'
    )
    errors, requests, pictures = browser.visit(page)
    assert all(word in json.dumps(errors) for word in ("logged", "thrown", "absent.png"))
    assert set(requests) == {f"{server}/a.png", (tmp_path / "absent.png").as_uri()}
    assert pictures == [False, False]
