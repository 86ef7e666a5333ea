"""Two browsers take random side steps in one match. After each, every tab must agree with the server.

For longer walks: FURBALL_WALK_SEEDS=20 FURBALL_WALK_STEPS=60 pytest -m slow tests/browser/test_side_steps.py
"""

import asyncio
import os
from dataclasses import dataclass
from random import Random

import pytest
from playwright.async_api import Error, Page

from tests.browser.steps import accept_invitation, button, seat
from tests.server.sockets import until

FIRST_SEED = 2  # its short walk has every kind of step, and a change of host
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("FURBALL_WALK_SEEDS", "1")))
STEPS = int(os.environ.get("FURBALL_WALK_STEPS", "24"))
MAX_TABS = 2
SETTLE_SECONDS = 30

# The browser's own offline mode leaves an open socket alone.
CUTTABLE_SOCKETS = """
self.sockets = [];
self.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    sockets.push(this);
    this.addEventListener("open", (event) => {
      if (!self.cut) return;
      event.stopImmediatePropagation();
      this.close();
    });
  }
};
"""
FAST_POLLS = "{ const slow = setInterval; self.setInterval = (step, ms) => slow(step, Math.min(ms, 400)); }"
CUT = "self.cut = true; sockets.forEach((socket) => socket.readyState === 1 && socket.close())"
RESTORE = "self.cut = false; dispatchEvent(new Event('online'))"
READ_SCREEN = """() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const texts = (...where) => all(...where).filter((it) => it.checkVisibility()).map((it) => it.textContent);
  const rows = all(".seat-list li");
  const tagged = (tag) => rows.filter((row) => texts(".tag", row).includes(tag)).map((row) => row.ariaLabel);
  const kinds = { ".room": "room", ".cockpit": "cockpit", ".lobby": "lobby", "form + div li": "invitation" };
  return {
    kind: Object.entries(kinds).find(([selector]) => all(selector).length)?.[1] ?? texts("h1")[0],
    offline: texts(".reconnect-banner span").length > 0,
    names: Object.fromEntries(rows.map((row) => [row.ariaLabel, texts("bdi", row)[0] ?? null])),
    yours: tagged("You"),
    hosts: tagged("Host"),
    buttons: texts("button"),
    flown: all(".top-bar h1")[0]?.textContent,
    listed: texts("[aria-label='Your matches'] bdi"),
  };
}"""


@dataclass
class Tab:
    player: str
    page: Page
    cut: bool = False
    screen: dict | None = None


class Walk:
    def __init__(self, server, invitation, tabs, seed):
        self.match = server.runtime.lobby.matches[invitation.partition("=")[2]]
        self.lobby_url, self.invitation, self.tabs = server.page_url, invitation, tabs
        self.random, self.history = Random(seed), []

    def names(self):
        return {one.id: one.name for one in self.match.seating.seats.values()}

    def seats_of(self, player):
        return [one for one, name in self.names().items() if name == player]

    def agrees(self, tab):
        screen, own, host = tab.screen, self.seats_of(tab.player), self.match.host.name
        if tab.cut or screen["offline"]:
            return tab.cut == screen["offline"]
        flies = len(own) == 1 and self.match.seating.get(own[0]).peer is not None
        hosts = self.seats_of(host) if host else []
        rows_agree = (screen["names"], screen["yours"], screen["hosts"]) == (self.names(), own, hosts)
        controls = {"Start", "Pause"} & set(screen["buttons"])
        match screen["kind"]:
            case "room":
                return flies and rows_agree and bool(controls) == (host == tab.player)
            case "cockpit":
                return flies and own[0] in screen["flown"] and bool(controls) == (host == tab.player)
            case "invitation":
                return rows_agree and ("Take a seat" in screen["buttons"]) == (not own)
            case "lobby":
                seated = sorted(filter(None, self.names().values()))
                listed = sorted(name for name in screen["listed"] if name in ("Ada", "Bo"))
                return listed == seated if own else tab.player not in listed
            case "Your seat is open somewhere else":
                return bool(own)
            case "You are out of this match":
                return not own
        return False

    def is_settled(self):
        flying = [
            tab.player for tab in self.tabs if not tab.cut and tab.screen["kind"] in ("room", "cockpit")
        ]
        return all(map(self.agrees, self.tabs)) and len(set(flying)) == len(flying)

    async def settle(self):
        """Wait until all tabs agree with the server twice running: a request may be on its way."""
        agreed = 0
        try:
            async with asyncio.timeout(SETTLE_SECONDS):
                while agreed < 2:
                    await asyncio.sleep(0.05)
                    try:
                        for tab in self.tabs:
                            tab.screen = await tab.page.evaluate(READ_SCREEN)
                    except Error:  # the page is being replaced
                        continue
                    agreed = agreed + 1 if self.is_settled() else 0
        except TimeoutError:
            screens = [(tab.player, tab.cut, tab.screen) for tab in self.tabs]
            pytest.fail(f"{self.history}\nserver: {self.names()}, host {self.match.host.name}\n{screens}")
        assert all(len(self.seats_of(tab.player)) <= 1 for tab in self.tabs), self.history

    def possible_steps(self, tab):
        if tab.cut:
            return [self.reconnect]
        kind, own = tab.screen["kind"], self.seats_of(tab.player)
        tab_count = sum(other.player == tab.player for other in self.tabs)
        is_last = len(self.match.seating.held()) == 1  # the room would close
        allowed = {
            self.reload: True,
            self.disconnect: True,
            self.back: tab.page.url == self.invitation,
            self.open_link: kind in ("lobby", "You are out of this match"),
            self.second_tab: tab_count < MAX_TABS,
            self.close_tab: tab_count > 1,
            self.change_seat: kind == "room",
            self.leave: bool(own) and kind in ("room", "lobby") and not is_last,
            self.rejoin: kind == "invitation" or "Fly here instead" in tab.screen["buttons"],
        }
        weights = {self.change_seat: 2, self.leave: 3, self.rejoin: 6, self.open_link: 3}
        return [step for step, may in allowed.items() if may for _ in range(weights.get(step, 1))]

    async def step(self, may_start):
        starters = [tab for tab in self.tabs if "Start" in tab.screen["buttons"] and not tab.cut]
        tab = starters[0] if may_start and starters else self.random.choice(self.tabs)
        step = self.start if may_start and starters else self.random.choice(self.possible_steps(tab))
        self.history.append(f"{tab.player} {self.tabs.index(tab)} {step.__name__}")
        await step(tab)
        await self.settle()

    async def reload(self, tab):
        await tab.page.reload()

    async def back(self, tab):
        await tab.page.go_back()
        await tab.page.locator(".lobby").wait_for()

    async def open_link(self, tab):
        await tab.page.goto(self.lobby_url + "#")
        await tab.page.goto(self.invitation)

    async def second_tab(self, tab):
        self.tabs.append(Tab(tab.player, await tab.page.context.new_page()))
        await self.open_link(self.tabs[-1])

    async def close_tab(self, tab):
        self.tabs.remove(tab)
        await tab.page.close()

    async def disconnect(self, tab):
        tab.cut = True
        await tab.page.evaluate(CUT)

    async def reconnect(self, tab):
        tab.cut = False
        await tab.page.evaluate(RESTORE)

    async def change_seat(self, tab):
        wanted = self.random.choice(self.match.seating.open_seats())
        await button(seat(tab.page, wanted), "Sit here").click()
        await seat(tab.page, wanted).get_by_text("You", exact=True).wait_for()

    async def leave(self, tab):
        for name in ["Leave"] if tab.screen["kind"] == "room" else ["Give up", "Give it up"]:
            await button(tab.page, name).click()
        await until(lambda: not self.seats_of(tab.player))
        assert self.match.host.name not in (tab.player, None), self.history

    async def rejoin(self, tab):
        await button(tab.page, "Fly here instead" if self.seats_of(tab.player) else "Take a seat").click()
        await tab.page.locator(".room, .cockpit").wait_for()

    async def start(self, tab):
        await button(tab.page, "Start").click()
        await tab.page.locator(".cockpit").wait_for()


@pytest.mark.parametrize("seed", SEEDS)
async def test_after_any_side_step_every_tab_agrees_with_the_server(serve, open_page, seed):
    server = await serve(turn_seconds=3_600, default_pilot="pursuit")
    tabs = [Tab(player, await open_page("about:blank")) for player in ("Ada", "Bo")]
    for tab in tabs:
        await tab.page.context.add_init_script(CUTTABLE_SOCKETS + FAST_POLLS)
        await tab.page.goto(server.page_url)
    host, guest = (tab.page for tab in tabs)
    await button(host, "Play with friends").click()
    dialog = host.get_by_role("dialog")
    await dialog.get_by_label("Scenario").select_option("dogfight")
    await dialog.get_by_label("Your name").fill("Ada")
    await dialog.get_by_label("Let latecomers").check()
    await button(dialog, "Create match").click()
    invitation = await host.get_by_label("Invite link").input_value()
    await guest.goto(invitation)
    await accept_invitation(guest, "Bo")
    await button(guest, "Leave").wait_for()

    walk = Walk(server, invitation, tabs, seed)
    await walk.settle()
    for number in range(STEPS):
        await walk.step(may_start=number >= STEPS * 3 // 4)
