"""The bot of `furball bench contest`: `quick_bot.py BLUNDER_CHANCE HANG_TURN`.

It turns toward the enemy, or now and then at random. It hangs on the given turn, unless that is 0.
"""

import json
import math
import random
import sys
from typing import Any

FACINGS = 12
HARDEST_TURN = 2


def choose_leg(view: dict[str, Any], blunder: bool) -> dict[str, int]:
    me = view["aircraft"][view["seat"]]
    enemy = next((one for one in view["aircraft"].values() if one["team"] != me["team"]), me)
    bearing = round(math.atan2(enemy["x_m"] - me["x_m"], enemy["y_m"] - me["y_m"]) / math.tau * FACINGS)
    steps = random.randint(-6, 6) if blunder else (bearing - me["facing"] + 6) % FACINGS - 6
    spare = min(HARDEST_TURN, max(me["points"] - me["min_speed"], 0) // 2)
    return {"forward": min(me["min_speed"], me["points"]), "turn": max(-spare, min(spare, steps))}


def main(blunder_chance: float, hang_turn: int) -> None:
    for message in map(json.loads, sys.stdin):
        if message["type"] == "start":
            print('{"type": "ready"}', flush=True)
        elif message["type"] == "turn":
            while message["turn"] == hang_turn:
                pass
            order = {"legs": [choose_leg(message["view"], random.random() < blunder_chance)]}
            print(json.dumps({"type": "order", "turn": message["turn"], "order": order}), flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
