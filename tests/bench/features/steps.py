"""Times every feature once, in the order that a program meets them, in this fresh process.

Usage: steps.py JOB, which is JSON.
"""

import json
import sys
import time
from statistics import median

job, times = json.loads(sys.argv[1]), {}


def timed(name, work, runs=1):
    taken = []
    for _ in range(runs):
        started = time.perf_counter()
        value = work()
        taken.append((time.perf_counter() - started) * 1000)
    times[name] = median(taken)
    return value


toolspan = timed("Import", lambda: __import__("toolspan"))
tools = timed("Load", lambda: toolspan.load(job["spec"], base_url=job["api"]))
for dialect in job["dialects"]:
    timed(f"Definitions, {dialect}", lambda dialect=dialect: tools.definitions(dialect))
assert timed("First call", lambda: tools.call(job["tool"])).ok
timed("Later calls", lambda: tools.call(job["tool"]), 50)
large = toolspan.load(job["spec"], base_url=f"{job['api']}/large")
assert timed("A large result", lambda: large.call(job["tool"]), 5).ok
timed("Search", lambda: tools.search(job["query"]))
timed("Check", tools.check)
catalog = timed("Open a catalog", lambda: toolspan.Catalog(job["catalog"]))
assert not timed("Review", lambda: catalog.review("api", job["spec"]))["changed"]
print(json.dumps(times))
