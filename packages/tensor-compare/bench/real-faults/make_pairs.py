"""python make_pairs.py OUT SEED [PATTERN]: dumps pairs of runs, and prints what should be found in each."""

import json
import re
import sys
import warnings

import torch
import transformers
from faults import FAULTS
from healthy import HEALTHY
from models import build, inputs_for
from reports import REPORTS

warnings.filterwarnings("ignore")
transformers.logging.set_verbosity_error()
torch.set_num_threads(1)
out, seed, pattern = sys.argv[1], int(sys.argv[2]), "".join(sys.argv[3:])
for number, (name, pair) in enumerate((FAULTS | HEALTHY).items()):
    if not re.search(pattern, name):
        continue
    x, folder = inputs_for(pair.family, seed), f"{out}/{number}"
    pair.reference(f"{folder}/baseline", build(pair.family, seed, **pair.both), x)
    target = build(pair.family, seed, **pair.both | pair.config)
    target = pair.port(target) if pair.port else target
    with torch.no_grad():
        if pair.change:
            pair.change(target)
    pair.run(f"{folder}/target", target, x)
    expected = {"first": pair.first, "kinds": pair.kinds.split(), "report": REPORTS.get(name)}
    print(json.dumps({"name": name, "folder": folder, **expected}), flush=True)
