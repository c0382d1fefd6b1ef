// Plays one seat of a match.

import { admit } from "./admit.js";
import { adviseOnAct, noteOverrun, overruns, report } from "./failure.js";
import { CODE, PLAN, readFile } from "./files.js";
import { dropWork, runJobs, runTimer, unhandled } from "./loop.js";
import { adoptPlan, codeToImport, findAct, link, plan, runMain } from "./modules.js";
import { atScratch, attempt, commandLine, native, scratch, seedRandom, textAt, withText } from "./native.js";
import { process } from "./node.js";
import { deliverLine } from "./readline.js";
import { answer, protocol, readLine } from "./streams.js";

const { parse, stringify } = JSON;

/**
 * Gives a plain form to the values that JSON would refuse, or write as something else.
 * @param {string} _key
 * @param {any} value
 */
function plainForm(_key, value) {
  if (typeof value === "bigint") return Number(value);
  if (value instanceof Set || ArrayBuffer.isView(value)) return Array.from(/** @type {any} */ (value));
  return value instanceof Map ? Object.fromEntries(value) : value;
}

/** @param {any} action */
function encodeAction(action) {
  let text;
  try {
    text = stringify(action);
  } catch {
    // The second try says why, unless it was only a BigInt.
  }
  if (text === undefined || text.includes("{")) text = stringify(action, plainForm); // It costs several times as much.
  if (text === undefined)
    throw new TypeError(
      `act(view) must return an action, but it returned ${action === undefined ? "nothing" : `a ${typeof action}`}`,
    );
  return text;
}

/**
 * Runs jobs and timers until done is true. It is false if they run out first.
 * @param {() => boolean} done
 */
function runUntil(done) {
  for (runJobs(); !done(); runJobs()) {
    if (!runTimer(true)) return false;
  }
  return true;
}

/**
 * @param {Function} act
 * @param {string} view
 */
function decide(act, view) {
  let action = act(parse(view));
  let waiting = typeof action?.then === "function";
  if (waiting) Promise.resolve(action).then((value) => ([action, waiting] = [value, false]));
  if (!runUntil(() => !waiting)) throw new Error("act(view) returned a promise that nothing will ever settle");
  return encodeAction(action);
}

/** @param {Function} act */
function serveAct(act) {
  protocol.mode = "act";
  for (;;) {
    const view = readLine();
    overruns.count = 0;
    let action;
    const failure = attempt(() => void (action = decide(act, view)), true);
    if (overruns.count > 1) dropWork();
    if (failure) report(failure.thrown);
    else answer(`${action}\n`);
  }
}

/** Returns once the bot has stopped listening. A timer is waited for only while a view waits for its answer. */
function serveLines() {
  const serve = () => {
    do runJobs();
    while (runTimer(protocol.owesAnswer) || deliverLine() || runTimer(true));
  };
  for (let failure; (failure = attempt(serve, false));) report(failure.thrown);
}

/** @returns {Function | undefined} the bot's act, unless it speaks the line protocol */
function start() {
  let act;
  runMain().then(() => (act = findAct()));
  if (runUntil(() => protocol.mode === "lines" || act !== undefined))
    return protocol.mode === "lines" ? undefined : act;
  const advice = adviseOnAct(readFile(CODE, plan.main).toString());
  throw new Error(`${plan.main} does not define a function act(view), and does not read its input; ${advice}`);
}

function play() {
  seedRandom();
  process.argv.push("node", `/${plan.main}`, ...commandLine().slice(1));
  let act;
  const failure = attempt(() => void (act = start()), false);
  if (failure) {
    report(failure.thrown);
    native.proc_exit(1);
  }
  if (act) serveAct(act);
  else serveLines();
}

/** The status is 1 if this code itself fails, as it may when memory is full. */
function run() {
  try {
    adoptPlan(readFile(PLAN, "plan.json").toString());
    if (plan.admitting) answer(stringify(admit() ?? {}));
    else play();
  } catch {
    native.proc_exit(1);
  }
}

/**
 * While a bot is being admitted, every import leads to a module that is already there.
 * @param {number} atImporter
 * @param {number} atWanted
 */
function resolveForEngine(atImporter, atWanted) {
  const name = plan.admitting ? "rung:/text.js" : link(textAt(atWanted), textAt(atImporter));
  return withText(name, (address) => native.strdup(address));
}

/**
 * @param {number} atName
 * @param {number} atLength where the length of the code goes
 */
function loadForEngine(atName, atLength) {
  return withText(codeToImport(textAt(atName)), (address, length) => {
    const copy = native.malloc(length + 1);
    if (copy === 0) throw new RangeError("out of memory");
    scratch.setUint32(0, length, true);
    native.memcpy(atLength, atScratch, 4);
    return native.memcpy(copy, address, length + 1);
  });
}

/**
 * @param {any} reason
 * @param {number} handled
 */
const noteRejection = (reason, handled) => void (handled ? unhandled.delete(reason) : unhandled.add(reason));

/** @type {Function[]} in the order of natives.go */
const hooks = [run, resolveForEngine, loadForEngine, noteRejection, noteOverrun];

native.set_hook((question, first, second) => hooks[question](first, second) ?? 0);
native.qjs_set_module_loader(1);
native.qjs_set_promise_rejection_handler(1);
