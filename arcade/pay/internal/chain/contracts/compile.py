"""Compile the contracts beside this file into artifacts.json. With --check, only compare."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
MODULES = HERE.parents[4] / ".tools" / "node" / "node_modules"
NAMES = ["ArcadeEscrow", "TestToken"]


def compile_contracts() -> str:
    request = {
        "language": "Solidity",
        "sources": {f"{name}.sol": {"content": (HERE / f"{name}.sol").read_text()} for name in NAMES},
        "settings": {
            "viaIR": True,
            "optimizer": {"enabled": True, "runs": 200},
            "evmVersion": "cancun",
            "metadata": {"appendCBOR": False},
            "outputSelection": {f"{name}.sol": {name: ["abi", "evm.bytecode.object"]} for name in NAMES},
        },
    }
    command = [str(MODULES / ".bin" / "solcjs"), "--standard-json", "--base-path", str(MODULES)]
    # Files and not pipes, since solcjs waits for neither its input to come nor its output to drain.
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as answer:
        json.dump(request, given)
        given.seek(0)
        subprocess.run(command, stdin=given, stdout=answer, check=True)
        answer.seek(0)
        printed = answer.read()
    output = json.loads(printed[printed.index("{") :])
    errors = [e["formattedMessage"] for e in output.get("errors", []) if e["severity"] == "error"]
    if errors:
        sys.exit("\n".join(errors))
    built = {name: output["contracts"][f"{name}.sol"][name] for name in NAMES}
    artifacts = {name: {"abi": c["abi"], "code": "0x" + c["evm"]["bytecode"]["object"]} for name, c in built.items()}
    return json.dumps(artifacts, indent=1) + "\n"


if __name__ == "__main__":
    target = HERE / "artifacts.json"
    if "--check" not in sys.argv:
        target.write_text(compile_contracts())
    elif target.read_text() != compile_contracts():
        sys.exit(f"{target} is out of date; run {Path(__file__).name}")
