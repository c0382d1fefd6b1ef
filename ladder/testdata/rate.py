"""Rate the matches on standard input with OpenSkill's defaults."""

import json
import sys

from openskill.models import PlackettLuce

model = PlackettLuce()
results = []
for match in json.load(sys.stdin):
    teams = [[model.rating(r["mu"], r["sigma"])] for r in match["before"]]
    results.append([{"mu": r.mu, "sigma": r.sigma} for (r,) in model.rate(teams, ranks=match["ranks"])])
json.dump(results, sys.stdout)
