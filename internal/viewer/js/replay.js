import { download } from "./ask.js";

/**
 * @typedef {object} Envelope
 * @property {string} [game]
 * @property {string} [engine_digest]
 * @property {number} [turns]
 * @property {number[]} [scores]
 * @property {string} [reason]
 * @property {unknown} [map]
 * @property {unknown[]} [deltas]
 * @property {number | bigint} [seed]
 * @property {EnvelopeSeat[]} [seats]
 */

/**
 * @typedef {object} EnvelopeSeat
 * @property {number} seat
 * @property {string} [label]
 * @property {string} [model]
 * @property {boolean} [forfeited]
 * @property {number} [forfeit_move]
 * @property {{turn: number, cause: string, message?: string}[]} [strike_causes]
 */

/**
 * An envelope, and the text that the engine is given. A seed may have 64 bits,
 * which only the text keeps.
 * @typedef {{envelope: Envelope, text: string}} Replay
 */

/**
 * @param {Envelope | string | URL} source An envelope, or its URL.
 * @returns {Promise<Replay>}
 */
export async function readReplay(source) {
  if (typeof source === "string" || source instanceof URL) {
    const text = await (await download(source)).text();
    try {
      return { envelope: { ...JSON.parse(text) }, text };
    } catch {
      throw new Error("The replay is not JSON.");
    }
  }
  const { seed = 0, ...rest } = source;
  if (typeof seed !== "bigint" && !Number.isSafeInteger(seed)) {
    throw new Error("This replay's seed is too large for a JavaScript number. Pass its URL, or the seed as a BigInt.");
  }
  return { envelope: source, text: JSON.stringify({ seed: 0, ...rest }).replace('"seed":0', `"seed":${seed}`) };
}

/** @param {string} digest */
export function shortDigest(digest) {
  return digest.replace("sha256:", "").slice(0, 12);
}

/**
 * Turns a code such as LONE_SURVIVOR into words.
 * @param {string} code
 */
export function inWords(code) {
  return String(code).replaceAll("_", " ").toLowerCase();
}
