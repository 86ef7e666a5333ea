"""A real bot, which circles and misbehaves as told: `misbehaving_bot.py BEHAVIOUR [TURN]`."""

import json
import os
import subprocess
import sys
import time

behaviour, when = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 0


def say(**message):
    print(json.dumps(message), flush=True)


def note(**facts):
    print(json.dumps(facts), file=sys.stderr)


def misbehave(message, order):
    """Misbehave, and return the fields of the answer."""
    turn = message["turn"]
    acts = {
        "crash": lambda: sys.exit("out of ideas"),
        "segfault": lambda: os.kill(os.getpid(), 11),
        "hang": lambda: time.sleep(60),
        "slow": lambda: time.sleep(0.35),
        "noise": lambda: os.write(1, b'hello\n\n[1]\n{"type": "chat"}\n{"a": \n\xff\xfe\x1b[2J\nno newline '),
        "huge": lambda: print("x" * 3_000_000),
        "nested": lambda: print('{"a":' * 10_000),
        "flood": lambda: sys.stderr.write("first\n" + "flood\n" * 200_000 + "last\n"),
        "endless-output": lambda: subprocess.run(["yes"]),
        "use-memory": lambda: subprocess.run(
            [sys.executable, "-c", "import time; x = b'x' * 2**27; time.sleep(60)"]
        ),
        "stale": lambda: say(type="order", turn=turn - 1, order={"legs": [{"forward": 23}]}),
        "describe-process": lambda: note(
            pid=os.getpid(),
            argv=sys.argv,
            env=dict(os.environ),
            files=os.listdir(),  # noqa: PTH208
        ),
    }
    acts.get(behaviour, lambda: None)()
    wrong = {"illegal": {"legs": [{"forward": 9999}]}, "misspelt": order | {"burst": 1}}
    return {"order": wrong.get(behaviour, order)} | ({} if behaviour == "no-echo" else {"turn": turn})


if behaviour == "slow-start":
    time.sleep(when / 10)
if behaviour == "never-read":
    say(type="ready")
    while True:
        say(type="preview", order={"legs": [{"forward": 30}]}, id="x" * 30_000)

held = None
for line in sys.stdin:
    message = json.loads(line)
    if behaviour == "echo" or message["type"] == "error":
        sys.stderr.write(line)
    if message["type"] == "start":
        say(type="ready", protocol=2 if behaviour == "protocol-2" else 1)
    elif message["type"] == "result" and behaviour == "one-game":
        break
    elif message["type"] == "turn":
        me = message["view"]["aircraft"][message["view"]["seat"]]
        order = {"legs": [{"forward": min(me["min_speed"], me["points"] - 1), "turn": 1}]}
        if behaviour == "echo":
            for tried in (order, {"legs": []}):
                say(type="preview", order=tried, id=7)
                sys.stderr.write(sys.stdin.readline())
        if held:
            say(type="order", **held)
        now = when in (0, message["turn"])
        answer = misbehave(message, order) if now else {"turn": message["turn"], "order": order}
        held = answer if now and behaviour == "late" else None
        if not held:
            say(type="order", **answer)
