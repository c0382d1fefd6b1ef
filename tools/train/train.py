"""Train Ants' nano and micro baselines to imitate marshal. docs/baselines.md has the recipe."""

import argparse
import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from lessons import MANIFEST, ROOT, Lessons, collect
from network import PLANES, Network, export

WIDTHS = {"nano": 12, "micro": 32}
BATCH = 256
TEMPERATURE = 6.0  # of the teacher's worths


def report(message: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {message}", file=sys.stderr)


def fit(network: Network, lessons: Lessons, steps: int) -> float:
    """Train on all but the last twentieth, and return how often the network picks a best move in that."""
    planes = (torch.arange(1 << PLANES)[:, None] >> torch.arange(PLANES) & 1).float()
    ruled_out = torch.from_numpy(lessons.penalties)
    worths = torch.from_numpy(lessons.worths) / TEMPERATURE + ruled_out
    held_out = len(worths) - len(worths) // 20

    def scores(rows: torch.Tensor) -> torch.Tensor:
        cells = torch.from_numpy(lessons.patches[rows.numpy()].astype(np.int32))
        patches = torch.nn.functional.embedding(cells, planes).permute(0, 3, 1, 2)
        return network.forward(patches) + ruled_out[rows]

    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        rows = torch.randint(held_out, (BATCH,))
        loss = torch.nn.functional.cross_entropy(scores(rows), worths[rows].softmax(1))
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()
        if step % 1000 == 0:
            report(f"step {step} of {steps}: loss {loss.item():.3f}")

    network.eval()
    with torch.no_grad():
        picks = torch.cat([scores(rows).argmax(1) for rows in torch.arange(held_out, len(worths)).split(BATCH)])
    test = worths[held_out:]
    return float((test.gather(1, picks[:, None])[:, 0] == test.amax(1)).float().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "cartridge/games/ants/baselines")
    parser.add_argument("--lessons", type=int, default=300_000, help="patches to collect, at 2 kB each")
    parser.add_argument("--steps", type=int, default=4000, help=f"batches of {BATCH} for each model")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    torch.set_num_threads(1)  # The networks are too small to gain from more.
    report(f"collecting {args.lessons} lessons")
    lessons = collect(args.lessons, args.seed)
    for name, width in WIDTHS.items():
        torch.manual_seed(args.seed)
        network = Network(width)
        agreement = fit(network, lessons, args.steps)
        folder = args.out / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.onnx").write_bytes(export(network))
        (folder / "manifest.json").write_text(json.dumps(json.loads(MANIFEST.read_text()), separators=(",", ":")))
        report(f"{folder}: agrees with the teacher on {agreement:.1%} of held-out moves")


if __name__ == "__main__":
    main()
