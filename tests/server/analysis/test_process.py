"""The order in which clients get the analysis process."""

import asyncio

from furball_server.analysis.messages import Answer
from furball_server.analysis.process import AnalysisProcess
from furball_server.net.accounts import Accounts
from furball_server.scheduler import Scheduler


async def test_a_light_client_goes_ahead_of_a_busy_one_and_each_is_charged(monkeypatch):
    process = AnalysisProcess(Scheduler(lambda: None), lambda account: account.hints, 1)
    accounts, served = Accounts(1024), []

    async def answer(_, client):
        served.append(client)
        await asyncio.sleep(0)
        return Answer(cpu_seconds={"busy": 0.1, "light": 0.01}[client])

    async def ask(client, times):
        for _ in range(times):
            await process.run(accounts.of(client), lambda: client)

    monkeypatch.setattr(AnalysisProcess, "_ask", answer)
    await asyncio.gather(*(ask("busy", 2) for _ in range(20)), ask("light", 5))
    assert served == ["busy", *["light"] * 5, *["busy"] * 39]
    assert accounts.of("busy").requests.used_seconds > 10 * accounts.of("light").requests.used_seconds > 0
