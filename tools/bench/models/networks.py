"""Writes the benchmark's recurrent and int8 networks, each as DIR/NAME/model.onnx with a manifest.

    networks.py DIR ANTS_MODEL

A network that is quantised has four folders: NAME-f32, -dynamic, -qdq and -operator.
The names of those that play Ants, which are made from ANTS_MODEL, start with "ants".
"""

import json
import logging
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import onnx
import torch
from onnxruntime.quantization import QuantFormat, quantize_dynamic, quantize_static
from torch import Tensor, nn

CELLS = [{"var": "mine"}, {"var": "theirs"}, {"map": [{"var": "legal"}, [{"var": "row"}, {"var": "col"}]]}]
PLANES = {"stack": [[{"scatter": [cells, {"var": "size"}, "i8"]} for cells in CELLS], 0]}
REVERSI = {
    "abi": "orion:model@1.0.0",
    "inputs": [{"name": "board", "dtype": "i8", "shape": [1, 3, 8, 8], "adapter": {"reshape": [PLANES, [1, 3, 8, 8]]}}],
    "outputs": [{"name": "policy", "dtype": "f32", "shape": [1, 64]}],
}


class Floats(nn.Module):
    def forward(self, board: Tensor) -> Tensor:
        return board.float()


class Recurrent(nn.Module):
    """Reads the board in so many steps, from a state that is not zero."""

    def __init__(self, kind: type[nn.LSTM | nn.GRU], steps: int, size: int) -> None:
        super().__init__()
        self.steps, self.layer, self.head = steps, kind(192 // steps, size), nn.Linear(size, 64)
        self.state = torch.rand(1, 1, size)

    def forward(self, board: Tensor) -> Tensor:
        state = (self.state, self.state) if isinstance(self.layer, nn.LSTM) else self.state
        return torch.as_tensor(self.head(self.layer(board.reshape(self.steps, 1, -1), state)[0][-1]))


def dense(width: int) -> nn.Module:
    hidden = [nn.Linear(192, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()]
    return nn.Sequential(nn.Flatten(), *hidden, nn.Linear(width, 64))


def convolutional(width: int) -> nn.Module:
    hidden = [layer for n in (3, width, width, width) for layer in (nn.Conv2d(n, width, 3, padding=1), nn.ReLU())]
    return nn.Sequential(*hidden, nn.Conv2d(width, 1, 1), nn.Flatten())


def place(folder: Path, manifest: str) -> Path:
    folder.mkdir()
    (folder / "manifest.json").write_text(manifest)
    return folder / "model.onnx"


def export(folder: Path, network: nn.Module) -> Path:
    path, board = place(folder, json.dumps(REVERSI)), torch.zeros(1, 3, 8, 8, dtype=torch.int8)
    whole = nn.Sequential(Floats(), network).eval()
    torch.onnx.export(whole, (board,), path, input_names=["board"], output_names=["policy"], dynamo=False)
    return path


def calibration(path: Path) -> SimpleNamespace:
    port = onnx.load(path).graph.input[0]
    shape = [1, *(dim.dim_value or 32 for dim in port.type.tensor_type.shape.dim[1:])]
    feeds = iter({port.name: torch.randint(2, shape, dtype=torch.int8).numpy()} for _ in range(4))
    return SimpleNamespace(get_next=lambda: next(feeds, None))


def quantize(source: Path) -> None:
    def twin(form: str) -> Path:
        folder = source.parent.with_name(source.parent.name.removesuffix("f32") + form)
        return place(folder, source.with_name("manifest.json").read_text())

    quantize_dynamic(source, twin("dynamic"))
    quantize_static(source, twin("qdq"), calibration(source), QuantFormat.QDQ)
    quantize_static(source, twin("operator"), calibration(source), QuantFormat.QOperator)


def main(folder: Path, ants: Path) -> None:
    torch.manual_seed(1)
    for name, kind in (("lstm", nn.LSTM), ("gru", nn.GRU)):
        for steps, size in ((1, 256), (8, 128)):
            export(folder / f"{name}-{steps}x{size}", Recurrent(kind, steps, size))
    for width in (64, 256):
        quantize(export(folder / f"dense{width}-f32", dense(width)))
    for width in (32, 64):
        quantize(export(folder / f"conv{width}-f32", convolutional(width)))
    copy = place(folder / "ants-f32", ants.with_name("manifest.json").read_text())
    copy.write_bytes(ants.read_bytes())
    quantize(copy)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
