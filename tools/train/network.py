"""The baselines' network: trained on patches, played on whole boards.

Four 3x3 convolutions at dilations 1, 2, 4 and 8 see 31x31 cells. For one cell
they equal the same convolutions at stride 2 on the patch around it, so
training pays only for the cells where ants stand.
"""

from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

PLANES = 9
MINE, FOOD, WATER = 0, 2, 3
REACH = 15
DILATIONS = (1, 2, 4, 8)
STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))
MOVES = len(STEPS) + 1
RULE_REACH = 2


def right_of_way() -> NDArray[np.int8]:
    """A fixed convolution that rules out blocked moves, and any two ants meeting.

    An ant may not step onto water, food or another own ant, nor onto a cell
    that another own ant could enter by an earlier one of N, E, S and W.
    """
    kernel = np.zeros((MOVES, PLANES, 2 * RULE_REACH + 1, 2 * RULE_REACH + 1), np.int8)
    for move, (down, right) in enumerate(STEPS):
        row, col = RULE_REACH + down, RULE_REACH + right
        kernel[move, [MINE, FOOD, WATER], row, col] = -100
        for other_down, other_right in STEPS[:move]:
            kernel[move, MINE, row - other_down, col - other_right] = -100
    return kernel


def penalties(patches: NDArray[Any]) -> NDArray[np.float32]:
    """What right_of_way adds to each move of the ant in the middle of each [plane, row, col] patch."""
    middle = slice(REACH - RULE_REACH, REACH + RULE_REACH + 1)
    near = patches[:, :, middle, middle].reshape(len(patches), PLANES * (2 * RULE_REACH + 1) ** 2)
    result: NDArray[np.float32] = near.astype(np.float32) @ right_of_way().reshape(MOVES, -1).T
    return result


class Network(torch.nn.Module):
    """Scores the moves of the ant in the middle of each patch, before right_of_way."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = torch.nn.Conv2d(PLANES, width, 3, stride=2)
        self.convs = [torch.nn.Conv2d(width, width, 3, stride=2, bias=False) for _ in DILATIONS[1:]]
        self.convs.append(torch.nn.Conv2d(width, width, 1, bias=False))
        # Normalising speeds up learning, and folds into the weights on export.
        self.norms = [torch.nn.BatchNorm2d(width) for _ in self.convs]
        self.last = torch.nn.Conv2d(width, MOVES, 1)
        self.layers = torch.nn.Sequential(self.first, torch.nn.ReLU(inplace=True))
        for conv, norm in zip(self.convs, self.norms, strict=True):
            self.layers.extend([conv, norm, torch.nn.ReLU(inplace=True)])
        self.layers.extend([self.last, torch.nn.Flatten()])

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        scores: torch.Tensor = self.layers(patches)
        return scores


def export(network: Network) -> bytes:
    """Write the whole-board graph, with float16 weights and short names, since bytes decide the class."""
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def add(operator: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"n{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def constant(array: NDArray[Any]) -> str:
        constants.append(numpy_helper.from_array(array, f"c{len(constants)}"))
        return str(constants[-1].name)

    def widen(name: str) -> str:
        return add("Cast", name, to=TensorProto.FLOAT)

    def wrap(name: str, cells: int) -> str:
        return add("Pad", name, constant(np.array([0, 0, cells, cells] * 2, np.int64)), mode="wrap")

    def convolve(name: str, conv: torch.nn.Conv2d, dilation: int) -> str:
        weights = [widen(constant(p.detach().numpy().astype(np.float16))) for p in conv.parameters()]
        return add("Conv", name, *weights, dilations=[dilation, dilation])

    network.eval()
    board = widen("board")
    x = add("Relu", convolve(wrap(board, REACH), network.first, DILATIONS[0]))
    for conv, norm, dilation in zip(network.convs, network.norms, (*DILATIONS[1:], 1), strict=True):
        x = add("Relu", convolve(x, torch.nn.utils.fuse_conv_bn_eval(conv, norm), dilation))
    add("Add", convolve(x, network.last, 1), add("Conv", wrap(board, RULE_REACH), widen(constant(right_of_way()))))
    nodes[-1].output[0] = "policy"

    graph = helper.make_graph(
        nodes,
        "ants",
        [helper.make_tensor_value_info("board", TensorProto.INT8, [1, PLANES, "H", "W"])],
        [helper.make_tensor_value_info("policy", TensorProto.FLOAT, [1, MOVES, "H", "W"])],
        constants,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    onnx.checker.check_model(model, full_check=True)
    return bytes(model.SerializeToString())
