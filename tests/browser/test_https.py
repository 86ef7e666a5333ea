"""The page as it is deployed: over HTTPS, through Caddy with the shipped Caddyfile."""

import sys
from contextlib import asynccontextmanager

from playwright.async_api import expect

from tests.browser.steps import button, dismiss_guide, expect_turn
from tests.server.caddy import OWN_CERTIFICATES, caddy
from tests.server.sockets import free_port, process, url_of


@asynccontextmanager
async def node(port, data):
    flags = ["--port", port, "--data", data, "--behind-proxy", "--open"]
    async with process(sys.executable, "-m", "furball_cli", "serve", *flags) as server:
        await url_of(server)
        yield
        server.terminate()
        assert await server.wait() == 0


async def test_a_match_over_https_outlasts_a_restart_of_the_server(open_page, console_errors, tmp_path):
    port, site = free_port(), f"https://furball.test:{free_port()}"
    nodes = dict.fromkeys(["NODE_1", "NODE_2"], f"127.0.0.1:{port}")
    async with caddy(tmp_path, OWN_CERTIFICATES, SITE=site, **nodes) as proxy:
        while b"certificate obtained successfully" not in await proxy.stdout.readline():
            assert not proxy.stdout.at_eof()
        async with node(port, tmp_path / "data"):
            page = await open_page(f"{site}/#fly=duel&fill=pursuit", ignore_https_errors=True)
            assert await page.evaluate("isSecureContext")
            await dismiss_guide(page)
            await button(page, "Commit order").click()
            await expect_turn(page, 2)
        banner = page.locator(".reconnect-banner")
        await expect(banner).to_be_visible()
        async with node(port, tmp_path / "data"):
            await expect(banner).to_be_hidden()
            await button(page, "Commit order").click()
            await expect_turn(page, 3)
            await page.reload()
            turns = page.locator(".turn-log summary span", has_text="Turn")
            await expect(turns).to_have_text(["Turn 2", "Turn 1"])
            await page.close()
    console_errors[:] = [error for error in console_errors if "Unexpected response code: 502" not in error]
