"""Flies a Python pilot over the line protocol: `python -m furball_agents.bots.python_host FILE:CLASS`."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import msgspec

import furball
from furball import Leg, Order, Pilot, PilotError, Result, View
from furball.pilot import finish_pilot, start_pilot
from furball_agents.bots.lines import Message
from furball_agents.pilots.python_file import load_python_pilot


def main() -> None:
    questions, answers = _take_pipes()
    file, _, class_name = sys.argv[1].rpartition(":")
    try:
        factory = load_python_pilot(Path(file), class_name)
    except PilotError as error:
        sys.exit(str(error))
    if "furball.game" in sys.modules or re.search(rb"\b(preview|Game)\b", Path(file).read_bytes()):
        load_rules()
    _fly(factory, questions, answers)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """After this, whatever the pilot or a library prints goes to standard error, and `input` gets nothing."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def load_rules() -> None:
    """Now, so that it comes out of the start-up allowance and not the first turn."""
    game = furball.Game(furball.load_scenario("duel"), 0)
    view = game.view(game.seats[0])
    order = Order(legs=[Leg(forward=view.me.min_speed)])
    furball.preview(view, order)
    game.step(dict.fromkeys(game.seats, order))


def _fly(factory: Callable[[], Pilot], questions: BinaryIO, answers: BinaryIO) -> None:
    def say(message: Message) -> None:
        answers.write(msgspec.json.encode(message) + b"\n")
        answers.flush()

    for message in map(msgspec.json.decode, questions):
        if message["type"] == "start":
            pilot = factory()
            start_pilot(pilot, message["seat"], message["seed"])
            say({"type": "ready"})
        elif message["type"] == "turn":
            order: object = pilot.order(View.from_data(message["view"], message["events"]))
            if not isinstance(order, Order):
                raise TypeError(f"order() returned {type(order).__name__}, not an Order")
            say({"type": "order", "turn": message["turn"], "order": order.to_data()})
        elif message["type"] == "result":
            finish_pilot(pilot, msgspec.convert(message, Result))


if __name__ == "__main__":
    main()
