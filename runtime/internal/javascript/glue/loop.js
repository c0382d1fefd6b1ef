// Promises and timers. They run only while a turn waits for them.

import { atScratch, FUEL_PER_MS, native, scratch } from "./native.js";

/** The reasons of the rejections that nothing has handled. */
export const unhandled = new Set();

/** Runs what promises have queued, and throws a rejection that none of that handles. */
export function runJobs() {
  for (let ran; (ran = native.qjs_execute_pending_job()) !== 0;) {
    if (ran < 0) throw native.qjs_get_exception();
  }
  if (unhandled.size > 0) throw unhandled.values().next().value;
}

const now = performance.now.bind(performance);

/** @type {Map<number, { id: number, due: number, every?: number, run: Function }>} */
const pending = new Map();
let lastId = 0;

/**
 * @param {() => void} run
 * @param {any} delay
 * @param {boolean} repeats
 */
function schedule(run, delay, repeats) {
  const wait = Math.max(0, Number(delay) || 0);
  const id = ++lastId;
  pending.set(id, { id, due: now() + wait, every: repeats ? Math.max(1, wait) : undefined, run });
  return id;
}

/** @param {number} id */
const cancel = (id) => void pending.delete(id);

/** @type {Record<string, (...values: any[]) => number | void>} */
export const timers = {
  setTimeout: (run, delay, ...values) => schedule(() => run(...values), delay, false),
  setInterval: (run, delay, ...values) => schedule(() => run(...values), delay, true),
  setImmediate: (run, ...values) => schedule(() => run(...values), 0, false),
  clearTimeout: cancel,
  clearInterval: cancel,
  clearImmediate: cancel,
};

/** Forgets all the work that waits. */
export function dropWork() {
  native.drop_jobs();
  pending.clear();
}

/** @param {number} ms */
function sleep(ms) {
  new Uint8Array(scratch.buffer).fill(0);
  scratch.setBigUint64(24, BigInt(Math.ceil(ms * 1e6)), true);
  native.poll_oneoff(atScratch, atScratch + 48, 1, atScratch + 80);
}

/**
 * Runs the first timer, and is false if there is none. Waiting burns fuel, but
 * never more than the turn has, so that a long wait costs one turn and no more.
 * @param {boolean} mayWait whether to wait for one that is not yet due
 */
export function runTimer(mayWait) {
  let first;
  for (const timer of pending.values()) {
    if (first === undefined || timer.due < first.due) first = timer;
  }
  if (first === undefined || (!mayWait && first.due > now())) return false;
  if (first.due > now()) sleep(Math.min(first.due - now(), native.fuel_left() / FUEL_PER_MS));
  if (first.every === undefined) pending.delete(first.id);
  if (first.due > now() && native.fuel_left() === 0)
    throw new Error("the bot waited for a timer until its fuel ran out");
  first.due = now() + first.every;
  first.run();
  return true;
}
