"""Write the model baselines of Reversi and Light Cycles, whose weights are set by reasoning, not by training.

Run it from the top of the checkout, then rebuild the bundles:

    .tools/py/bin/python tools/construct/baselines.py && go run ./tools/bundles
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

Shape = list[int | str]


class Graph:
    """An ONNX graph under construction. A value is its name, or an array that becomes a weight."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Add a node and return the name of its output."""
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, [self.name(value) for value in inputs], [output], **attributes))
        return output

    def name(self, value: str | ArrayLike) -> str:
        """Return a value's name, adding it as a weight if it has none."""
        if isinstance(value, str):
            return value
        self.weights.append(numpy_helper.from_array(np.asarray(value, np.float32), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def around(self, planes: str, kernel: ArrayLike) -> str:
        """Convolve with 3 by 3 kernels. Beyond the edge everything is zero."""
        return self.op("Conv", planes, kernel, pads=[1, 1, 1, 1])


def write(
    game: str, name: str, policy: Callable[[Graph], str], planes: dict[str, Any], size: Shape, depth: int
) -> None:
    """Save a baseline whose inputs are planes, each made by its adapter, and whose output has depth planes."""
    graph = Graph()
    graph.nodes.append(helper.make_node("Identity", [policy(graph)], ["policy"]))
    used = [plane for plane in planes if any(plane in node.input for node in graph.nodes)]
    plane_shape: Shape = [1, 1, *size]
    policy_shape: Shape = [1, depth, *size]
    inputs = [helper.make_tensor_value_info(plane, TensorProto.FLOAT, plane_shape) for plane in used]
    outputs = [helper.make_tensor_value_info("policy", TensorProto.FLOAT, policy_shape)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, name, inputs, outputs, graph.weights),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
    )
    onnx.checker.check_model(model, full_check=True)

    shaped = {"merge": [[1, 1], {"var": "size"}]}
    manifest = {
        "abi": "orion:model@1.0.0",
        "name": f"{game}.{name}",
        "version": "1",
        "format": "onnx",
        "description": policy.__doc__,
        "inputs": [
            {"name": plane, "dtype": "f32", "shape": plane_shape, "adapter": {"reshape": [planes[plane], shaped]}}
            for plane in used
        ],
        "outputs": [{"name": "policy", "dtype": "f32", "shape": policy_shape}],
        "probe_dims": {side: 32 for side in size if isinstance(side, str)},
    }
    folder = Path("cartridge/games", game, "baselines", name)
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "model.onnx")
    (folder / "manifest.json").write_text(json.dumps(manifest, separators=(",", ":")) + "\n")


def scatter(*keys: str) -> dict[str, Any]:
    """The adapter of a plane with 1 on each square that the view lists under any of the keys."""
    return {"scatter": [{"merge": [{"var": key} for key in keys]}, {"var": "size"}, "f32"]}


RING = [[[[1, 1, 1], [1, 0, 1], [1, 1, 1]]]]
SIDES = [[[[0, 1, 0], [1, 0, 1], [0, 1, 0]]]]

# A corner can never be turned, and the squares beside it give it away.
QUARTER = np.array([[30, -6, 4, 3], [-6, -12, -1, -1], [4, -1, 1, 0], [3, -1, 0, 0]])
WORTH = np.block([[QUARTER, QUARTER[:, ::-1]], [QUARTER[::-1], QUARTER[::-1, ::-1]]])


def crowder(g: Graph) -> str:
    """Plays beside as many of its rival's discs as it can."""
    return g.around("theirs", RING)


def cornerer(g: Graph) -> str:
    """Plays by a fixed worth for each square."""
    return g.op("Mul", g.op("Sub", 1, "taken"), WORTH)


def quiet(g: Graph) -> str:
    """Plays for corners and edges, and away from empty squares."""
    return g.op("Sub", WORTH, g.around(g.op("Sub", 1, "taken"), np.multiply(RING, 3)))


def steer(g: Graph, worth: str) -> str:
    """Score each of N, E, S and W by the worth of the square that it leads to. Riding straight on scores 0."""
    kernel = np.zeros((5, 1, 3, 3))
    for order, (row, col) in enumerate([(0, 1), (1, 2), (2, 1), (1, 0)]):
        kernel[order, 0, row, col] = 1
    return g.around(worth, kernel)


def room(g: Graph, free: str, steps: int) -> str:
    """Give each square the chance that a random walk from it lasts so many steps."""
    chance, kernel = free, g.name(np.divide(SIDES, 4))
    for _ in range(steps):
        chance = g.op("Mul", free, g.around(chance, kernel))
    return chance


def swerver(g: Graph) -> str:
    """Takes the first of north, east, south and west that is free."""
    return steer(g, g.op("Sub", 1, "blocked"))


def hugger(g: Graph) -> str:
    """Rides along walls, but not into dead ends."""
    free = g.op("Sub", 1, "blocked")
    exits = g.around(free, SIDES)
    snug = g.op("Mul", g.op("Min", exits, 1), g.op("Sub", 9, g.around(free, RING)))
    return steer(g, g.op("Mul", free, g.op("Add", snug, 0.5)))


def roamer(g: Graph) -> str:
    """Rides towards open ground, and clear of its rivals' next squares."""
    free = g.op("Sub", 1, "blocked")
    safety = g.op("Max", g.op("Sub", 1, g.around("foes", SIDES)), 0.01)
    return steer(g, g.op("Mul", g.op("Mul", free, safety), g.op("Add", room(g, free, 12), 1e-9)))


def main() -> None:
    """Write all six."""
    discs = {"theirs": scatter("theirs"), "taken": scatter("mine", "theirs", "holes")}
    for policy in (crowder, cornerer, quiet):
        write("reversi", policy.__name__, policy, discs, [8, 8], 1)
    arena = {"blocked": {"rle_expand": [{"var": "blocked.rle"}, {"var": "size"}, "f32"]}, "foes": scatter("foes")}
    for policy in (swerver, hugger, roamer):
        write("cycles", policy.__name__, policy, arena, ["H", "W"], 5)


if __name__ == "__main__":
    main()
