// Gives work.mjs one line of standard input, under Node.

import { readFileSync } from "node:fs";
import { act } from "./work.mjs";

console.log(act(JSON.parse(readFileSync(0, "utf8"))));
