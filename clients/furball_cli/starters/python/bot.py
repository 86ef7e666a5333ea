"""A Furball bot: it fights whoever comes near the zone, and otherwise holds it. Start at `decide`.

It reads one JSON object a line and answers likewise. Print your own notes to standard error.
"""

from __future__ import annotations

import json
import math
import sys
from collections import deque
from typing import Any

Json = dict[str, Any]

FACINGS = 12  # clockwise from north, which is +y
HARDEST_TURN = 4
LEVELS_A_TURN = 3
BLACKOUT_RISK = 0.1
CHASE_RADIUS_M = 900  # an enemy farther than this from the zone's centre is not worth chasing
OPEN_FIRE_M = 450
SIMULATE_EVERY_TURNS = 5

pending = deque[Json]()  # messages that came while we waited for an answer


def decide(view: Json) -> Json:
    """Turn as hard toward the goal as is safe."""
    me = view["aircraft"][view["seat"]]
    goal = choose_goal(view, me)
    wanted = steps_toward(me, goal)
    climb = max(-LEVELS_A_TURN, min(LEVELS_A_TURN, goal["level"] - me["level"]))
    for steps in range(min(abs(wanted), HARDEST_TURN), -1, -1):
        leg = {"forward": me["min_speed"], "turn": steps if wanted > 0 else -steps, "climb": climb}
        order = {"legs": [leg], "open_fire_m": OPEN_FIRE_M}
        if is_safe(ask({"type": "preview", "turn": view["turn"], "order": order}).get("preview")):
            return order
    return {"legs": [{"forward": min(me["min_speed"], me["points"])}]}  # always legal


def choose_goal(view: Json, me: Json) -> Json:
    zone = view.get("zone", {"floor": me["level"], "ceiling": me["level"]})
    level = (zone["floor"] + zone["ceiling"]) // 2
    centre = {"x_m": zone.get("x_m", 0), "y_m": zone.get("y_m", 0), "level": level}
    enemies = [one for one in view["aircraft"].values() if one["team"] != me["team"] and "lost" not in one]
    near = [one for one in enemies if distance_m(one, centre) < CHASE_RADIUS_M]
    return min(near, key=lambda one: distance_m(one, me), default=centre) | {"level": level}


def distance_m(one: Json, other: Json) -> float:
    return math.hypot(one["x_m"] - other["x_m"], one["y_m"] - other["y_m"])


def steps_toward(me: Json, goal: Json) -> int:
    """The facings to turn to face the goal, from -6 to 5; right is positive."""
    bearing = math.atan2(goal["x_m"] - me["x_m"], goal["y_m"] - me["y_m"]) / math.tau * FACINGS
    return (round(bearing) - int(me["facing"]) + FACINGS // 2) % FACINGS - FACINGS // 2


def is_safe(outcome: Json | None) -> bool:
    if outcome is None or outcome["stalls"] or outcome["crashes"]:
        return False
    return bool(outcome["blackout_chance"] <= BLACKOUT_RISK)


def sketch(view: Json, order: Json) -> None:
    """Draw in the replay a line to the goal and, now and then in a chase, how the turn might end."""
    turn, seat = view["turn"], view["seat"]
    goal = choose_goal(view, me := view["aircraft"][seat])
    shapes: list[Json] = [{"type": "line", "points": [[me["x_m"], me["y_m"]], [goal["x_m"], goal["y_m"]]]}]
    if "team" in goal and turn % SIMULATE_EVERY_TURNS == 0:
        # The others fly straight on, unless you suppose orders for them too.
        answer = ask({"type": "simulate", "turn": turn, "orders": {seat: order}, "seed": 1})
        if after := answer.get("view", {}).get("aircraft", {}).get(seat):
            place = {"x_m": after["x_m"], "y_m": after["y_m"], "colour": "yellow"}
            shapes.append({"type": "circle", "radius_m": 60, **place})
            shapes.append({"type": "text", "text": f"{after['hp']} hp", **place})
    send({"type": "sketch", "turn": turn, "shapes": shapes})


def ask(question: Json) -> Json:
    """Send a `preview` or a `simulate`, and wait for its answer, which may be an error."""
    send(question | {"id": "question"})
    while (message := receive()).get("id") != "question":
        pending.append(message)
    return message


def send(message: Json) -> None:
    print(json.dumps(message), flush=True)


def receive() -> Json:
    return dict(json.loads(sys.stdin.readline() or sys.exit()))


def main() -> None:
    can_sketch = False
    while True:
        message = pending.popleft() if pending else receive()
        if message["type"] == "start":  # a new game: forget the last one here
            can_sketch = {"sketch", "simulate"} <= set(message.get("features", []))  # an older Furball cannot
            send({"type": "ready", "protocol": 1})
        elif message["type"] == "turn":
            order = decide(message["view"])
            if can_sketch:
                sketch(message["view"], order)
            send({"type": "order", "turn": message["turn"], "order": order})
        elif message["type"] == "error":
            print(message["message"], file=sys.stderr)


if __name__ == "__main__":
    main()
