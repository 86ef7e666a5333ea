"""`furball bench`: the speed figures in the docs, each beside a yardstick from the same run."""

from cyclopts import App

app = App(name="bench", help="Measure speed on this machine.")
app.command("furball_cli.bench.core:core", name="core")
app.command("furball_cli.bench.env:env", name="env")
app.command("furball_cli.bench.server:server", name="server")
app.command("furball_cli.bench.server:crowd", name="crowd")
app.command("furball_cli.bench.server:churn", name="churn")
app.command("furball_cli.bench.fairness:fairness", name="fairness")
app.command("furball_cli.bench.crash:crash", name="crash")
app.command("furball_cli.bench.tournament:tournament", name="tournament")
app.command("furball_cli.bench.debrief:debrief", name="debrief")
app.command("furball_cli.bench.contest:app", name="contest")
