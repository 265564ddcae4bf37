"""An adapter that misbehaves as its arguments say: the greeting, then what to do when C is 1, 2, ..."""

import json
import os
import subprocess
import sys
import time

greeting, *moods = sys.argv[1:]
print(greeting, flush=True)
for line in sys.stdin:
    request = json.loads(line)
    mood = moods[int(request.get("C", 1)) - 1]
    reply = {"echo": request["echo"], "w": request["X"][0], "b": os.getpid()}
    if mood in {"dies", "hangs"}:
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        print(child.pid, file=sys.stderr, flush=True)
        os._exit(7) if mood == "dies" else time.sleep(600)
    while mood.startswith("endless"):
        print(end=mood.removeprefix("endless") * 10_000)
    if mood == "quits":
        break
    if mood == "chatters":
        print("optimization finished")
    if mood == "complains":
        print("x" * 200_000, "the end", file=sys.stderr, flush=True)
    if mood == "repeats":
        print(json.dumps(reply))
    if mood == "rounds":
        reply["echo"] = float(f"{request['echo']:.16g}")
    if mood == "tells":
        print(line, file=sys.stderr, flush=True)
    print(json.dumps(reply | (json.loads(mood) if mood.startswith("{") else {})), flush=True)
