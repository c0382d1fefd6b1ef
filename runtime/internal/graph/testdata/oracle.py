"""Writes test cases for the executor, with the results that others give.

A case is NAME.onnx and NAME.case, an ONNX file whose initializers are the
inputs ("in") and then the expected outputs ("out").

    oracle.py nodes DIR OPERATOR...   the onnx package's node tests
    oracle.py run DIR                 adds onnxruntime's outputs to each case
"""

import sys
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

ELEMENT_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 16}
OLDEST_OPSET = 11
RANDOM = {"Bernoulli", "RandomUniformLike"}


def save_case(path: Path, inputs: list[Any], outputs: list[Any]) -> None:
    graph = helper.make_graph([], "case", [], [])
    for name, values in (("in", inputs), ("out", outputs)):
        for value in values:
            if not isinstance(value, onnx.TensorProto):
                value = numpy_helper.from_array(np.asarray(value))
            value.name = name
            graph.initializer.append(value)
    path.write_bytes(helper.make_model(graph).SerializeToString())


def operators_of(graph: onnx.GraphProto) -> set[str]:
    found = set()
    for node in graph.node:
        found.add(f"{node.domain}.{node.op_type}" if node.domain else node.op_type)
        for attribute in node.attribute:
            found |= operators_of(attribute.g)
    return found


def has_our_types(graph: onnx.GraphProto) -> bool:
    ports = [*graph.input, *graph.output]
    return all(port.type.tensor_type.elem_type in ELEMENT_TYPES for port in ports)


def drops_at_random(name: str) -> bool:
    return name.startswith("test_training_dropout") and "zero_ratio" not in name


def nodes(folder: Path, operators: set[str]) -> None:
    from onnx.backend.test.case.node import collect_testcases

    counts: Counter[str] = Counter()
    for case in collect_testcases(None):
        model = case.model
        if not operators_of(model.graph) <= operators:
            counts["with other operators"] += 1
        elif not has_our_types(model.graph):
            counts["with text, sequences, float8 or sub-byte types"] += 1
        elif operators_of(model.graph) & RANDOM or drops_at_random(case.name):
            counts["whose results are random"] += 1
        elif model.graph.node[0].op_type == "Scan" and model.opset_import[0].version == 8:
            counts["with the Scan of opset 8"] += 1
        else:
            # An operator that has not changed since is tested at its own, older opset.
            for opset in model.opset_import:
                opset.version = max(opset.version, OLDEST_OPSET)
            (folder / f"{case.name}.onnx").write_bytes(model.SerializeToString())
            [(inputs, outputs)] = case.data_sets
            save_case(folder / f"{case.name}.case", inputs, outputs)
    print("left out:", ", ".join(f"{n} {why}" for why, n in counts.items()))


def run(folder: Path) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    for path in folder.glob("*.case"):
        session = onnxruntime.InferenceSession(path.with_suffix(".onnx"), options)
        given = onnx.load_from_string(path.read_bytes()).graph.initializer
        inputs = [numpy_helper.to_array(t) for t in given]
        names = [port.name for port in session.get_inputs()]
        save_case(path, inputs, session.run(None, dict(zip(names, inputs, strict=True))))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1] == "nodes":
        nodes(Path(sys.argv[2]), set(sys.argv[3:]))
    else:
        run(Path(sys.argv[2]))
