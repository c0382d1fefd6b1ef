// The way out of JavaScript: to WASI, to the module rung, and to the engine's own C functions.

const { callNative, nativeNames } = /** @type {any} */ (globalThis);
Reflect.deleteProperty(globalThis, "callNative");
Reflect.deleteProperty(globalThis, "nativeNames");

/**
 * The functions that natives.go lists. They take addresses where C does.
 * @type {Record<string, (...values: any[]) => any>}
 */
export const native = Object.fromEntries(nativeNames.map((name, place) => [name, callNative.bind(null, place)]));

export const FUEL_PER_MS = 2_000_000;

/** Room for the records that natives read and write. No call leaves anything here for a later one. */
export const scratch = new DataView(new ArrayBuffer(128));

const unread = native.malloc(4);

/** @param {ArrayBufferView} view */
export function addressOf(view) {
  return native.qjs_get_array_buffer(view.buffer, unread) + view.byteOffset;
}

export const atScratch = addressOf(scratch);

/** @param {number} offset */
export const word = (offset) => scratch.getUint32(offset, true);

/**
 * Lends a text to use, as UTF-8 that ends in a zero.
 * @template T
 * @param {string} text
 * @param {(address: number, length: number) => T} use
 */
export function withText(text, use) {
  const address = native.qjs_get_string_len(text, atScratch);
  if (address === 0) throw native.qjs_get_exception();
  try {
    return use(address, word(0));
  } finally {
    native.qjs_free_cstring(address);
  }
}

/**
 * @param {number} address of a text that ends in a zero
 * @returns {string}
 */
export const textAt = (address) => native.qjs_new_string(address, native.strlen(address));

/**
 * Reads or writes one buffer, and returns how many bytes were moved.
 * @param {Function} call fd_read or fd_write
 * @param {number} descriptor
 * @param {number} address
 * @param {number} length
 */
export function transfer(call, descriptor, address, length) {
  scratch.setUint32(0, address, true);
  scratch.setUint32(4, length, true);
  scratch.setUint32(8, 0, true);
  call(descriptor, atScratch, 1, atScratch + 8);
  return word(8);
}

/**
 * Runs work, and returns what it threw, if anything. That includes an interruption, which no bot can catch.
 * @param {() => void} work
 * @param {boolean} interruptible whether the hook may stop it when its turn runs out of fuel
 * @returns {{ thrown: any } | undefined}
 */
export function attempt(work, interruptible) {
  let finished = false;
  const thrown = native.attempt(() => {
    work();
    finished = true;
  }, Number(interruptible));
  return finished ? undefined : { thrown };
}

/** @returns {string[]} the arguments, with the program's name first */
export function commandLine() {
  native.args_sizes_get(atScratch, atScratch + 4);
  const addresses = new Uint32Array(word(0));
  const texts = new Uint8Array(word(4));
  native.args_get(addressOf(addresses), addressOf(texts));
  return Array.from(addresses, textAt);
}

/**
 * Finds a field of the engine's context, which has no accessor, by how it changes.
 * @param {(before: number, after: number) => boolean} changed judges four bytes, as work leaves them
 * @param {() => void} work
 * @param {number} bytes the size of the field
 */
function findField(changed, work, bytes) {
  const [before, after] = [new Int32Array(192), new Int32Array(192)];
  const [context, atBefore, atAfter] = [native.qjs_get_context_ptr(), addressOf(before), addressOf(after)];
  native.memcpy(atBefore, context, before.byteLength);
  work();
  native.memcpy(atAfter, context, after.byteLength);
  const found = [...before.keys()].filter((i) => changed(before[i], after[i]));
  if (4 * found.length !== bytes) throw new Error("the engine's context is not laid out as quickjs-wasi's is");
  return context + 4 * found[0];
}

// Math.random is far cheaper in C, so each seat only gives it a new state.
const atRandomState = findField((before, after) => Math.abs(before - after) > 1 << 16, Math.random, 8);
export const seedRandom = () => native.random_get(atRandomState, 8);

// The engine asks whether to stop once in 10,000 jumps and calls, which may be many turns. The host can make it ask at once.
const jump = () => Array.from({ length: 100 }, () => 0);
native.set_polls_address(
  findField((before, after) => Math.abs(((before - after + 10_000) % 10_000) - 200) <= 100, jump, 4),
);
