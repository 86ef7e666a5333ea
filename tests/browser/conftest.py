"""A real server on loopback, and real Chromium. A page that logs an error fails its test."""

from contextlib import AsyncExitStack
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.async_api import async_playwright, expect

from furball_clients import WEB_FOLDER
from furball_server import Settings, running
from tests.programs import program

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
DESKTOP = {"viewport": {"width": 1360, "height": 820}}
PHONE = {
    "viewport": {"width": 360, "height": 740},
    "device_scale_factor": 2,
    "has_touch": True,
    "is_mobile": True,
}
PATIENCE_MS = 30_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
async def serve():
    """`await serve(**settings)` gives a server that has the client at `page_url`."""
    usual = {"port": 0, "seed": 1, "turn_seconds": 0, "log": False, "web_folder": WEB_FOLDER}
    async with AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(running(Settings(**usual | settings)))


@pytest.fixture
async def server(serve):
    return await serve()


@pytest.fixture
def console_errors():
    """Uncaught errors, failed loads and breaches of the security policy. A test removes those it expects."""
    return []


@pytest.fixture
async def browser(serve, console_errors):
    """It asks for `serve` so as to close first: a page that outlived its server would log errors."""
    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        yield chromium
        await chromium.close()
    assert console_errors == []


@pytest.fixture
def open_page(browser, console_errors):
    """`await open_page(url)` gives a page on a device of its own. `bare` leaves out main.js."""

    def note(message):
        if message.type == "error":
            console_errors.append(f"{message.text} ({message.location['url']})")

    async def open_page(url, *, phone=False, bare=False, **options):
        context = await browser.new_context(**(PHONE if phone else DESKTOP) | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda failure: console_errors.append(failure.error.stack or failure.error))
        if bare:
            await context.route("**/main.js", lambda route: route.fulfill(content_type="text/javascript"))
        page = await context.new_page()
        await page.goto(url)
        return page

    return open_page


@pytest.fixture
def fly(open_page):
    """`await fly(server, "duel")` gives a page in a started match, with AI pilots in the other seats."""

    async def fly(server, scenario, *, seat=None, fill=None, **options):
        wishes = {"fly": scenario, "seat": seat, "fill": fill}
        query = urlencode({key: wish for key, wish in wishes.items() if wish})
        return await open_page(f"{server.page_url}#{query}", **options)

    return fly
