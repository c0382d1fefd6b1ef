// Runs run(5) of each module that is named, and prints its result and the digest of its memory.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import process from "node:process";

for (const file of process.argv.slice(2)) {
  const { run, memory } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(file))).exports;
  let result;
  try {
    result = run(5) >>> 0;
  } catch (error) {
    if (!(error instanceof WebAssembly.Exception)) throw error;
    result = "uncaught";
  }
  process.stdout.write(`${result} ${createHash("sha256").update(new Uint8Array(memory.buffer)).digest("hex")}\n`);
}
