// Prints the CPU milliseconds of one call to a game's rules in a fresh QuickJS context, once Node is warm.

import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

const require = createRequire(new URL("../../../.tools/node/", import.meta.url));
const engine = await require("quickjs-emscripten").getQuickJS();
const { source, state, calls } = /** @type {{source: string, state: unknown, calls: number}} */ (await json(process.stdin));

function call() {
  const context = engine.newContext();
  const answer = context.unwrapResult(
    context.evalCode(`(function(){"use strict";${source}\n})();JSON.stringify(arcadeGame.tick(${JSON.stringify(state)}, {deltaMs: 33}))`),
  );
  JSON.parse(context.getString(answer));
  answer.dispose();
  context.dispose();
}

// The warm-up lets V8's optimising compiler finish, so that its threads are not counted.
for (let i = 0; i < 4 * calls; i++) call();
const began = process.cpuUsage();
for (let i = 0; i < calls; i++) call();
const { user, system } = process.cpuUsage(began);
console.log((user + system) / 1000 / calls);
