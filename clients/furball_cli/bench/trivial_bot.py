"""The `exec:` bot of `furball bench tournament`. It parses every view, and always turns by its argument."""

import json
import sys


def main(turn: int) -> None:
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            print('{"type": "ready"}', flush=True)
        elif message["type"] == "turn":
            me = message["view"]["aircraft"][message["view"]["seat"]]
            order = {"legs": [{"forward": min(me["min_speed"], me["points"]), "turn": turn}]}
            print(json.dumps({"type": "order", "turn": message["turn"], "order": order}), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
