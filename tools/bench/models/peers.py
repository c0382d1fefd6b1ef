"""Times graphs on onnxruntime and tract, each on one thread.

Reads a request a line, {runtime, path, turns}, and answers with the nanoseconds
of processor time inside the runtime's own calls, or 0 if it refuses the graph.
Both runtimes get a plan for the exact shapes, and three runs to warm up.
"""

import base64
import json
import sys
import tempfile
import time
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import onnx
import onnxruntime
import tract
from onnx import helper, numpy_helper

Shapes = tuple[tuple[int, ...], ...]
Prepare = Callable[[dict[str, Any]], Callable[[], object]]


def on_onnxruntime(path: str, shapes: Shapes) -> Prepare:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    for port, shape in zip(onnx.load(path).graph.input, shapes, strict=True):
        for dim, size in zip(port.type.tensor_type.shape.dim, shape, strict=True):
            if dim.dim_param:
                options.add_free_dimension_override_by_name(dim.dim_param, size)
    session = onnxruntime.InferenceSession(path, options)

    def prepare(inputs: dict[str, Any]) -> Callable[[], object]:
        values = {k: onnxruntime.OrtValue.ortvalue_from_numpy(v) for k, v in inputs.items()}
        return partial(session.run_with_ort_values, None, values)

    return prepare


def without_wrap_pads(path: str) -> bytes:
    """Spells Pad's wrap mode, which tract lacks, with Slice and Concat."""
    model = onnx.load(path)
    graph = model.graph
    values = {t.name: t for t in graph.initializer}
    values |= {n.output[0]: n.attribute[0].t for n in graph.node if n.op_type == "Constant"}
    nodes: list[onnx.NodeProto] = []

    def add(op: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(op, inputs, [f"wrap{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def cut(x: str, *bounds: int) -> str:
        lists = [numpy_helper.from_array(np.array([b], np.int64)) for b in bounds]
        return add("Slice", x, *(add("Constant", value=t) for t in lists))

    for node in graph.node:
        if node.op_type != "Pad" or all(a.s != b"wrap" for a in node.attribute):
            nodes.append(node)
            continue
        x, pads = node.input[0], numpy_helper.to_array(values[node.input[1]])
        for axis in (3, 2):
            before, after = cut(x, -pads[axis], 1 << 62, axis), cut(x, 0, pads[4 + axis], axis)
            x = add("Concat", before, x, after, axis=axis)
        nodes[-1].output[0] = node.output[0]
    model.graph.CopyFrom(helper.make_graph(nodes, "graph", graph.input, graph.output, graph.initializer))
    return bytes(model.SerializeToString())


def on_tract(path: str, shapes: Shapes) -> Prepare | None:
    try:
        with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
            file.write(without_wrap_pads(path))
            file.flush()
            model = tract.onnx().load(file.name)
        for i, shape in enumerate(shapes):
            model.set_input_fact(i, ",".join([*map(str, shape), "i8"]))
        for i in range(model.output_count()):
            model.set_output_fact(i, None)
        runnable = model.into_model().into_runnable()
    except tract.TractError:
        return None
    return lambda inputs: partial(runnable.run, [tract.Tensor.from_numpy(v) for v in inputs.values()])


@lru_cache(maxsize=2)
def planned(runtime: str, path: str, shapes: Shapes) -> Prepare | None:
    return on_tract(path, shapes) if runtime == "tract" else on_onnxruntime(path, shapes)


def decoded(turn: list[dict[str, Any]]) -> dict[str, Any]:
    return {t["name"]: np.frombuffer(base64.b64decode(t["data"]), np.int8).reshape(t["shape"]) for t in turn}


def measure(runtime: str, path: str, turns: list[list[dict[str, Any]]]) -> int:
    prepare = planned(runtime, path, tuple(tuple(t["shape"]) for t in turns[0]))
    if prepare is None:
        return 0
    for _ in range(3):
        prepare(decoded(turns[0]))()
    total = 0
    for turn in turns:
        call = prepare(decoded(turn))
        start = time.thread_time_ns()
        call()
        total += time.thread_time_ns() - start
    return total


if __name__ == "__main__":
    for line in sys.stdin:
        print(measure(**json.loads(line)), flush=True)
