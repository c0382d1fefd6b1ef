// Where frames come from: the host, or the recording component in a Web Worker.

import { engine, workerScript } from "rung/built";
import { ask, download } from "./ask.js";
import { shortDigest } from "./replay.js";

/** The length of the pages that a server holds ready. */
const PAGE_TURNS = 100;
/** The longest range that a worker decodes at once. */
const MOST_TURNS = 300;
/** A browser cannot meter a guest, so a range that takes this long is given up. */
const PATIENCE_MS = 60_000;

/**
 * @typedef {object} Source
 * @property {(from: number, to: number) => Promise<string>} read The JSON text of `{frames}`.
 * @property {(from: number) => number} pageEnd The last turn worth asking for along with this one.
 * @property {() => void} close
 * @property {string} warning What the user must know of these frames, if anything.
 */

/**
 * @param {import("./replay.js").Replay} replay
 * @param {import("./player.js").Options} options
 * @returns {Promise<Source>}
 */
export async function openSource({ envelope, text }, options) {
  const recorded = envelope.engine_digest;
  let warning = "";
  if (recorded && engine.engine_digest && recorded !== engine.engine_digest) {
    warning = `This viewer was built for engine ${shortDigest(engine.engine_digest)}, and the match was recorded by ${shortDigest(recorded)}.`;
    if (!options.frames && !options.component && !options.anyEngine) throw new Error(warning);
  }
  if (options.frames) {
    return { read: options.frames, pageEnd: (from) => from - (from % PAGE_TURNS) + PAGE_TURNS - 1, close() {}, warning };
  }

  const given = options.component ?? new URL(`../${engine.component}`, import.meta.url);
  const component = given instanceof ArrayBuffer ? given : await (await download(given)).arrayBuffer();
  const actual = await digestOf(component);
  if (recorded && actual && actual !== recorded) {
    warning = `Engine ${shortDigest(actual)} did not record this match; ${shortDigest(recorded)} did. What it draws may never have happened.`;
    if (!options.anyEngine) throw new Error(warning);
  }
  return { ...startWorker(component, engine.game || options.game || envelope.game, text), warning };
}

/**
 * A page served by plain HTTP has no hashing, and must take its host's word.
 * @param {ArrayBuffer} bytes
 */
async function digestOf(bytes) {
  if (!crypto.subtle) return null;
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return "sha256:" + Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * @param {ArrayBuffer} component
 * @param {string | undefined} game
 * @param {string} envelope
 * @returns {Omit<Source, "warning">}
 */
function startWorker(component, game, envelope) {
  const script = URL.createObjectURL(new Blob([workerScript], { type: "text/javascript" }));
  const worker = new Worker(script);
  worker.postMessage({ component, game, envelope });
  let timer = 0;
  return {
    read: (from, to) =>
      new Promise((resolve, reject) => {
        worker.onerror = () => reject(new Error("This page does not let the engine run in a Web Worker."));
        timer = window.setTimeout(() => reject(new Error("The engine took too long to decode this match.")), PATIENCE_MS);
        ask(worker, { from, to })
          .then(resolve, reject)
          .finally(() => clearTimeout(timer));
      }),
    // Decoding restarts at turn zero, so ranges grow.
    pageEnd: (from) => from + Math.min(Math.max(from, 40), MOST_TURNS),
    close() {
      clearTimeout(timer);
      worker.terminate();
      URL.revokeObjectURL(script);
    },
  };
}
