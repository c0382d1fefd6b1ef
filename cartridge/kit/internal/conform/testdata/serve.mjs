// Serves calls to a component that jco has transpiled, all on one instance as a browser's are.
// A request is a function's name, a space and its input, on one line. The answer is the SHA-256 of the output.
import { createHash } from "node:crypto";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { functions } = await import(pathToFileURL(process.argv[2]).href);
for await (const line of createInterface({ input: process.stdin })) {
  const space = line.indexOf(" ");
  const output = functions.invoke(line.slice(0, space), line.slice(space + 1));
  console.log(createHash("sha256").update(output).digest("hex"));
}
