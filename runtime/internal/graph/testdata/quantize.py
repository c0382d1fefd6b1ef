"""Writes small networks into DIR as onnxruntime's quantiser and PyTorch quantise them.

Each is NAME.onnx, with its input in NAME.case for oracle.py. Weights have seven
bits, since onnxruntime's sums of more saturate on some processors.
"""

import sys
import tempfile
import warnings
from pathlib import Path
from types import SimpleNamespace

import torch
from onnxruntime import quantization
from oracle import save_case
from torch import Tensor, nn
from torch.ao import quantization as eager


class Branches(nn.Module):
    """Has every operator that the operator form replaces."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = nn.Conv2d(3, 8, 3, padding=1), nn.Conv2d(8, 8, 3, padding=1, groups=8)
        self.last = nn.Linear(64, 10)

    def forward(self, x: Tensor) -> Tensor:
        x = self.first(x).relu()
        x = x + nn.functional.leaky_relu(self.second(x))
        x = x * nn.functional.adaptive_avg_pool2d(x, 1).sigmoid()
        x = torch.cat([nn.functional.max_pool2d(x, 4), nn.functional.avg_pool2d(x, 4)], 1)
        return torch.softmax(self.last(x.flatten(1)), 1)


class Rows(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm, self.last = nn.LSTM(24, 16), nn.Linear(16, 8)

    def forward(self, x: Tensor) -> Tensor:
        return torch.tanh(self.last(self.lstm(x.reshape(8, 1, 24))[0]))


def mlp() -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(192, 33), nn.ReLU(), nn.Linear(33, 64))


def convolutional() -> nn.Module:
    return nn.Sequential(nn.Conv2d(3, 8, 3, padding=1), nn.ReLU(), nn.Conv2d(8, 2, 1), nn.Flatten(), nn.Linear(128, 64))


def by_onnxruntime(source: Path, path: Path, form: str, per_channel: bool, boards: Tensor) -> None:
    if form == "dynamic":
        quantization.quantize_dynamic(source, path, per_channel=per_channel, reduce_range=True)
        return
    feeds = iter({"board": board.numpy()} for board in boards)
    reader = SimpleNamespace(get_next=lambda: next(feeds, None))
    layout = quantization.QuantFormat.from_string(form)
    quantization.quantize_static(source, path, reader, layout, per_channel=per_channel, reduce_range=True)


def by_torch(network: nn.Module, path: Path, backend: str, boards: Tensor) -> None:
    wrapped = nn.Sequential(eager.QuantStub(), network, eager.DeQuantStub()).eval()
    wrapped.qconfig = eager.get_default_qconfig(backend)
    torch.backends.quantized.engine = "qnnpack"
    observed = eager.prepare(wrapped)
    observed(boards.flatten(0, 1))
    torch.onnx.export(eager.convert(observed), (boards[0],), path, input_names=["board"], dynamo=False)


def main(folder: Path) -> None:
    torch.manual_seed(1)
    boards = torch.rand(8, 1, 3, 8, 8)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "float.onnx")
        for name, network in {"mlp": mlp(), "branches": Branches(), "rows": Rows()}.items():
            torch.onnx.export(network.eval(), (boards[0],), source, input_names=["board"], dynamo=False)
            for form in ("dynamic", "QDQ", "QOperator"):
                by_onnxruntime(source, folder / f"{name}-{form}.onnx", form, False, boards)
                by_onnxruntime(source, folder / f"{name}-{form}-channels.onnx", form, True, boards)
    for backend in ("x86", "qnnpack"):
        by_torch(mlp(), folder / f"mlp-{backend}.onnx", backend, boards)
        by_torch(convolutional(), folder / f"convolutional-{backend}.onnx", backend, boards)
    for path in folder.glob("*.onnx"):
        save_case(path.with_suffix(".case"), [boards[0].numpy()], [])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]))
