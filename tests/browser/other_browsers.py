"""Debian's own Firefox and WebKit, each as one page.

Playwright needs its own builds of them. Stock Firefox speaks WebDriver BiDi, and stock WebKit classic
WebDriver, so the pages here have the few methods of a Playwright page that the tests use.
"""

import asyncio
import json
import os
from contextlib import asynccontextmanager
from subprocess import STDOUT
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

from websockets.asyncio.client import connect

from tests.programs import program
from tests.server.sockets import free_port, process

TIMEOUT_SECONDS = 30
WIDTH, HEIGHT = 1360, 860
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,  # so that nothing reaches out, whatever is missing below
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "extensions.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "ui.prefersReducedMotion": 1,
}
GTK_SETTINGS = "[Settings]\ngtk-enable-animations=false\n"  # which WebKit takes for reduced motion
FIND = "document.evaluate({}, document).iterateNext()"
CENTRE_IF_ON_TOP = """((element) => {{
    const box = element?.getBoundingClientRect();
    const centre = box && [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
    return centre && element.contains(document.elementFromPoint(...centre)) ? centre : null;
}})({})"""


@asynccontextmanager
async def firefox(folder):
    lines = [f"user_pref({json.dumps(key)}, {json.dumps(it)});" for key, it in FIREFOX_PREFERENCES.items()]
    (folder / "user.js").write_text("\n".join(lines))
    flags = ["--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", 0]
    flags += ["--window-size", f"{WIDTH},{HEIGHT}", "about:blank"]
    async with process(program("firefox-esr"), *flags, env=variables_for(folder), stderr=STDOUT) as browser:
        while b"WebDriver BiDi listening" not in (line := await browser.stdout.readline()):
            assert line, "Firefox did not start"
        async with connect(f"{line.split()[-1].decode()}/session", proxy=None, max_size=None) as ws:
            page = FirefoxPage(ws)
            await page.open()
            yield page


@asynccontextmanager
async def webkit(folder):
    """WebKitGTK's MiniBrowser on a display of its own. It has no updates or telemetry to turn off."""
    (folder / "gtk-3.0").mkdir()
    (folder / "gtk-3.0/settings.ini").write_text(GTK_SETTINGS)
    driver, port = program("WebKitWebDriver"), free_port()
    screen = ["-displayfd", 1, "-nolisten", "tcp", "-screen", 0, f"{WIDTH}x{HEIGHT}x24"]
    async with process(program("Xvfb"), *screen) as display:
        variables = variables_for(folder) | {"DISPLAY": f":{int(await display.stdout.readline())}"}
        async with process(driver, f"--port={port}", env=variables):
            page = WebKitPage(f"http://127.0.0.1:{port}/session")
            await page.open()
            try:
                yield page
            finally:
                await page.close()
        display.terminate()  # so that it removes its socket
        await display.wait()


def variables_for(folder):
    return dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"], str(folder)) | {"PATH": os.defpath}


class DrivenPage:
    """Waits and clicks, through a subclass's `evaluate` and `perform`. Selectors are XPath."""

    async def wait_for_selector(self, selector):
        await first_truthy(lambda: self.evaluate(f"Boolean({FIND.format(json.dumps(selector))})"))

    async def click(self, selector):
        centre = CENTRE_IF_ON_TOP.format(FIND.format(json.dumps(selector)))
        x, y = await first_truthy(lambda: self.evaluate(centre))
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        steps = [{"type": "pointerMove", "x": x, "y": y}, *presses]
        await self.perform([{"type": "pointer", "id": "mouse", "actions": steps}])


class FirefoxPage(DrivenPage):
    def __init__(self, ws):
        self._ws, self._tab = ws, None

    async def open(self):
        await self._call("session.new", capabilities={})
        self._tab = (await self._call("browsingContext.create", type="tab"))["context"]

    async def goto(self, url):
        await self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    async def evaluate(self, expression):
        script, target = f"JSON.stringify({expression} ?? null)", {"context": self._tab}
        answer = await self._call("script.evaluate", expression=script, target=target, awaitPromise=False)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    async def perform(self, actions):
        await self._call("input.performActions", context=self._tab, actions=actions)

    async def _call(self, method, **params):
        await self._ws.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(await self._ws.recv())
        assert answer["type"] == "success", answer
        return answer["result"]


class WebKitPage(DrivenPage):
    def __init__(self, url):
        self._url = url

    async def open(self):
        self._url += f"/{(await first_truthy(self._new_session))['sessionId']}"
        await self._call("/window/rect", width=WIDTH, height=HEIGHT)

    async def close(self):
        await self._call("", "DELETE")

    async def goto(self, url):
        await self._call("/url", url=url)

    async def evaluate(self, expression):
        return await self._call("/execute/sync", script=f"return {expression}", args=[])

    async def perform(self, actions):
        await self._call("/actions", actions=actions)

    async def _new_session(self):
        try:
            return await self._call("", capabilities={})
        except URLError:
            return None  # the driver is not listening yet

    async def _call(self, path, method="POST", **body):
        data = json.dumps(body).encode() if method == "POST" else None
        return await asyncio.to_thread(send, Request(self._url + path, data, method=method))


def send(request):
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)["value"]
    except HTTPError as error:
        raise AssertionError(error.read().decode()) from None


async def first_truthy(attempt):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not (found := await attempt()):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return found
