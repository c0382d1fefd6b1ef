"""Untouched PyTorch exports are packed, admitted, and agree with onnxruntime. Run by TestInteropExports."""

import json
import subprocess

import numpy as np
import onnxruntime
import pytest
import torch
from torch import nn
from torch.nn import functional


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.top = nn.Sequential(nn.Conv2d(7, 8, 3, padding=1, padding_mode="circular"), nn.BatchNorm2d(8), nn.ReLU())
        self.middle = nn.Sequential(nn.MaxPool2d(2), nn.Conv2d(8, 16, 3, padding=1), nn.GroupNorm(4, 16), nn.SiLU())
        self.bottom = nn.Sequential(nn.Conv2d(16, 16, 3, stride=2, padding=1), nn.LeakyReLU())
        self.up = nn.ConvTranspose2d(32, 8, 2, stride=2)
        self.last = nn.Conv2d(16, 5, 1)

    def forward(self, board):
        top = self.top(board)
        middle = self.middle(top)
        bottom = functional.interpolate(self.bottom(middle), size=middle.shape[2:], mode="bilinear")
        return self.last(torch.cat([top, self.up(torch.cat([middle, bottom], 1))], 1))


class SqueezeAndExcite(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Sequential(nn.Conv2d(7, 16, 3, padding=1), nn.Hardswish())
        self.block = nn.Sequential(nn.Conv2d(16, 16, 5, padding=2, groups=16), nn.Mish(), nn.Conv2d(16, 16, 1))
        self.gate = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 4), nn.ReLU(), nn.Linear(4, 16), nn.Sigmoid()
        )
        self.last = nn.Conv2d(16, 5, 1)

    def forward(self, board):
        x = self.first(board.float())
        y = self.block(x)
        return self.last(x + y * self.gate(y)[:, :, None, None])


class Attention(nn.Module):
    """Each cell attends to the cells of its row, with two heads."""

    def __init__(self):
        super().__init__()
        self.first = nn.Conv2d(7, 16, 3, padding=1)
        self.qkv = nn.Sequential(nn.LayerNorm(16), nn.Linear(16, 48))
        self.last = nn.Sequential(nn.LayerNorm(16), nn.Linear(16, 32), nn.GELU(), nn.Linear(32, 5))

    def forward(self, board):
        x = self.first(board)[0].permute(1, 2, 0)
        rows, cols, _ = x.shape
        query, key, value = self.qkv(x).reshape(rows, cols, 3, 2, 8).permute(2, 0, 3, 1, 4)
        seen = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(rows, cols, 16)
        return self.last(x + seen).permute(2, 0, 1)[None]


def rung(*args):
    return json.loads(subprocess.run(["rung", *args, "--json"], check=True, stdout=subprocess.PIPE).stdout)


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    """One view of each shipped board."""
    command = ["rung", "env", "--waves=5", "--matches-per-wave=1"]
    reply = subprocess.run(command, input=b'{"op":"observe"}\n', check=True, stdout=subprocess.PIPE).stdout
    path = tmp_path_factory.mktemp("views") / "views.json"
    path.write_text(json.dumps([s["obs"] for s in json.loads(reply.splitlines()[1])["seats"] if s["seat"] == 0]))
    return path


@pytest.mark.parametrize("dynamo", [True, False])
@pytest.mark.parametrize("network", [UNet, SqueezeAndExcite, Attention])
def test_export(network, dynamo, views, tmp_path):
    torch.manual_seed(1)
    export, entry, out = tmp_path / "export.onnx", tmp_path / "entry", tmp_path / "tensors"
    board = torch.zeros(1, 7, 48, 64, dtype=torch.int8 if network is SqueezeAndExcite else torch.float32)
    if dynamo:
        how = {"dynamic_shapes": ({2: torch.export.Dim.AUTO, 3: torch.export.Dim.AUTO},)}
    else:
        how = {"input_names": ["x"], "dynamic_axes": {"x": {2: "rows", 3: "cols"}}}
    torch.onnx.export(network().eval(), (board,), export, dynamo=dynamo, **how)
    assert (tmp_path / "export.onnx.data").exists() == dynamo

    rung("pack", export, "--out", entry)
    assert __file__.encode() not in (entry / "model.onnx").read_bytes()
    assert rung("check", entry)["ok"]

    theirs = onnxruntime.InferenceSession(export)
    cases = rung("adapt", entry, "--obs", views, "--out", out)["cases"]
    assert len(cases) == 5
    for case in cases:
        [want] = theirs.run(None, {file["name"]: np.load(out / file["file"]) for file in case["inputs"]})
        np.testing.assert_allclose(np.load(out / case["outputs"][0]["file"]), want, atol=2e-5, rtol=1e-4)
