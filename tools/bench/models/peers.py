"""Times graphs on onnxruntime and tract, each on one thread.

Reads a request a line, {runtime, path, turns}, and answers with the nanoseconds
of processor time inside the runtime's own calls, or 0 if it refuses the graph.
Both runtimes get a plan for the exact shapes, and a run to warm up.
"""

import base64
import json
import sys
import time
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import onnx
import onnxruntime
import tract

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


def on_tract(path: str, shapes: Shapes) -> Prepare | None:
    try:
        model = tract.onnx().load(path)
        for i, shape in enumerate(shapes):
            model.set_input_fact(i, ",".join([*map(str, shape), "i8"]))
        for i in range(model.output_count()):
            model.set_output_fact(i, None)
        runnable = model.into_model().into_runnable()
    except tract.TractError:
        return None
    return lambda inputs: partial(
        runnable.run, [tract.Tensor.from_numpy(v) for v in inputs.values()]
    )


@lru_cache(maxsize=2)
def planned(runtime: str, path: str, shapes: Shapes) -> Prepare | None:
    return on_tract(path, shapes) if runtime == "tract" else on_onnxruntime(path, shapes)


def decoded(turn: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        t["name"]: np.frombuffer(base64.b64decode(t["data"]), np.int8).reshape(t["shape"])
        for t in turn
    }


def measure(runtime: str, path: str, turns: list[list[dict[str, Any]]]) -> int:
    prepare = planned(runtime, path, tuple(tuple(t["shape"]) for t in turns[0]))
    if prepare is None:
        return 0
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
