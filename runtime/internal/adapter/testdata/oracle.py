"""Evaluate each line of standard input with datalogic, on the document in the first."""

import json
import sys

import datalogic_py

engine = datalogic_py.Engine(templating=True, template_key_escape="$")
document = sys.stdin.readline()
for line in sys.stdin:
    try:
        result, ops = engine.eval_metered(line, document, 1_000_000)
        print(f'{{"result":{result},"ops":{ops}}}')
    except datalogic_py.DataLogicError as error:
        print(json.dumps({"error": str(error)}))
