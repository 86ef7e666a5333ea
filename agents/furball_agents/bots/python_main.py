"""The program that runs a Python pilot as a bot. Its one argument is FILE:CLASS."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import BinaryIO

import msgspec

from furball import PilotError, Result, View
from furball.sketch import SketchBook
from furball_agents.bots.protocol import Message, detach_stdio
from furball_agents.pilots.driver import PilotDriver
from furball_agents.pilots.in_process import load_python_pilot
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.warm_up import warm_up


def main() -> None:
    requests, replies = detach_stdio()
    file, _, class_name = sys.argv[1].rpartition(":")
    try:
        factory = load_python_pilot(Path(file), class_name)
    except PilotError as error:
        sys.exit(str(error))
    # If the pilot uses the rules, load them now, so that this counts as start-up and not as its first turn.
    if "furball.game" in sys.modules or re.search(rb"\b(preview|Game)\b", Path(file).read_bytes()):
        warm_up()
    _serve(factory, requests, replies)


def _serve(factory: PilotFactory, requests: BinaryIO, replies: BinaryIO) -> None:
    def send(message: Message) -> None:
        replies.write(msgspec.json.encode(message) + b"\n")
        replies.flush()

    for message in map(msgspec.json.decode, requests):
        if message["type"] == "start":
            driver = PilotDriver(factory, message["seat"], message["seed"])
            book = SketchBook(partial(print, file=sys.stderr))
            send({"type": "ready"})
        elif message["type"] == "turn":
            view = View.from_data(message["view"], message["events"])
            order = driver.order(view)
            driver.sketch(view, order, book)
            for shape in book.by_turn.get(view.turn, []):  # together they might be too long for a line
                send({"type": "sketch", "turn": view.turn, "shapes": [shape]})
            send({"type": "order", "turn": message["turn"], "order": order.to_data()})
        elif message["type"] == "result":
            driver.finish(msgspec.convert(message, Result))


if __name__ == "__main__":
    main()
