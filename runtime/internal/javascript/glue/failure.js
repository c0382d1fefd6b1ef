// Tells a bot's author what went wrong.

import { framesOf, inspect } from "./inspect.js";
import { unhandled } from "./loop.js";
import { attempt, native, scratch, withText } from "./native.js";
import { log, protocol } from "./streams.js";

/**
 * @param {any} error
 * @returns {string | undefined} the file and line where it was made, as in bot.js:3
 */
export const placeOf = (error) => /^ +at (?:.*? \()?(.*:\d+)\)?$/.exec(framesOf(error)[0] ?? "")?.[1];

/**
 * @param {any} thrown
 * @returns {{ message: string, frames: string[] }}
 */
function explain(thrown) {
  if (thrown === null) return { message: "the bot ran out of memory, or threw null", frames: [] }; // The engine had no room for an error.
  if (!(thrown instanceof Error)) return { message: `the bot threw ${inspect(thrown)}`, frames: [] };
  const interrupted = thrown.name === "InternalError" && thrown.message === "interrupted";
  const what = interrupted ? "act was stopped, since it had used the fuel of two turns" : String(thrown);
  const place = placeOf(thrown);
  return { message: place ? `${place}: ${what}` : what, frames: framesOf(thrown) };
}

/**
 * Logs what a bot threw, and gives up the turn.
 * @param {any} thrown
 */
export function report(thrown) {
  let explained = { message: "the bot threw something that cannot be printed", frames: [] };
  attempt(() => void (explained = explain(thrown)), true); // Printing can run the bot's own code.
  log(`${[explained.message, ...explained.frames].join("\n")}\n`);
  withText(explained.message, native.throw);
  unhandled.clear();
  protocol.owesAnswer = false;
}

const MEANT_AS_ACT = /^_*(acts?|atc|action|agent|bot|move|play|step|turn|get_?action)_*$/i;

/**
 * Says how to mend a script that has no act.
 * @param {string} code
 */
export function adviseOnAct(code) {
  const definition = /\bfunction\s+([\w$]+)|\b([\w$]+)\s*=\s*(?:async\s+)?(?:function\b|(?:\([^()]*\)|[\w$]+)\s*=>)/g;
  const functions = Array.from(code.matchAll(definition), (found) => ({ name: found[1] ?? found[2], at: found.index }));
  const likely = functions.findLast(({ name }) => MEANT_AS_ACT.test(name)) ?? functions.at(-1);
  if (!likely) return "add `function act(view)`, which returns the action";
  const line = code.slice(0, likely.at).split("\n").length;
  if (likely.name === "act") return `the act on line ${line} must be at the top level of the file`;
  return `if ${likely.name} on line ${line} chooses the action, rename it to act`;
}

/** How often the present call of act has run out of fuel. */
export const overruns = { count: 0 };

/**
 * The first time that a turn runs out of fuel, this logs where the bot is, and lets work that is
 * done once, such as a table of distances, finish. The second time it stops act, which may be in an endless loop.
 * @returns {number} 1 to stop
 */
export function noteOverrun() {
  if (++overruns.count > 1) return 1;
  const bytes = new Uint8Array(scratch.buffer);
  const interrupted = bytes.slice(); // This call may have come between any two others.
  const here = new Error();
  const unplaced = here.stack?.match(/^ +at .*(?= \(missing\)$)/m) ?? []; // The engine has no line for a function that has called nothing.
  // sandbox/console.go knows this note by its first words.
  log(`${["ran out of fuel", ...unplaced, ...framesOf(here)].join("\n")}\n`);
  bytes.set(interrupted);
  return 0;
}
