"""`furball protocol`: the protocol, for other languages' tools."""

import json

from cyclopts import App

from furball.protocol.schema import json_schema

app = App(name="protocol", help="Describe the protocol.")


@app.command
def schema() -> None:
    """Print the JSON Schema of the messages, with their orders, views and events."""
    print(json.dumps(json_schema(), indent=1))
