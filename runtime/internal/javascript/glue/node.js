// The globals and the built-in modules that a bot finds: rung, and the parts of Node that make sense in a match.

import { structuredClone } from "./clone.js";
import { EventEmitter } from "./events.js";
import { fileError, listFolder, OWN, readFile, withFile } from "./files.js";
import { format, framesOf, inspect } from "./inspect.js";
import { timers } from "./loop.js";
import { FUEL_PER_MS, native } from "./native.js";
import { path, URL, url } from "./path.js";
import { createInterface, stdin } from "./readline.js";
import { log, print, readInto, readLine, speakLines } from "./streams.js";
import { Buffer, decode, TextDecoder, TextEncoder, withoutMark } from "./text.js";

const rung = {
  fuelLeft: () => native.fuel_left(),
  bankLeft: () => native.bank_left(),
  timeLeft: () => Math.max(0, -native.bank_left() + native.fuel_left()) / FUEL_PER_MS,
};

/** @param {any[]} values */
const printLine = (...values) => void print(`${format(...values)}\n`);

/** @param {any[]} values */
const logLine = (...values) => void log(`${format(...values)}\n`);

/** @type {Map<string, number>} */
const stopwatches = new Map();

const console = {
  ...Object.fromEntries(["log", "info", "debug", "table", "group"].map((name) => [name, printLine])),
  error: logLine,
  warn: logLine,
  groupEnd() {},
  /** @type {(value: any, options?: object) => void} */
  dir: (value, options) => printLine(inspect(value, options)),
  /** @type {(holds: any, ...values: any[]) => void} */
  assert: (holds, ...values) => void (holds || logLine("Assertion failed:", ...values)),
  /** @param {any[]} values */
  trace: (...values) => logLine([`Trace: ${format(...values)}`, ...framesOf(new Error())].join("\n")),
  time: (label = "default") => void stopwatches.set(label, performance.now()),
  timeEnd: (label = "default") => logLine(`${label}: ${(performance.now() - stopwatches.get(label)).toFixed(3)}ms`),
};

/** @param {string | Uint8Array} data */
const textOf = (data) => (data instanceof Uint8Array ? decode(data) : String(data));

/**
 * @param {number} fd
 * @param {(text: string) => number} send
 */
function output(fd, send) {
  const write = (data, ...rest) => {
    send(textOf(data));
    if (typeof rest.at(-1) === "function") queueMicrotask(rest.at(-1));
    return true;
  };
  return Object.assign(new EventEmitter(), { fd, isTTY: false, write });
}

const nanoseconds = () => Math.round(performance.now() * 1e6);

function hrtime(since = [0, 0]) {
  const passed = nanoseconds() - since[0] * 1e9 - since[1];
  return [Math.floor(passed / 1e9), passed % 1e9];
}

export const process = Object.assign(new EventEmitter(), {
  argv: [],
  env: {},
  platform: "wasi",
  stdin,
  stdout: output(1, print),
  stderr: output(2, log),
  cwd: () => "/",
  exit: (status = 0) => native.proc_exit(Number(status) & 0xff),
  hrtime: Object.assign(hrtime, { bigint: () => BigInt(nanoseconds()) }),
  uptime: () => performance.now() / 1000,
  /** @type {(run: Function, ...values: any[]) => void} */
  nextTick: (run, ...values) => queueMicrotask(() => run(...values)),
});

/** @param {string | URL} name */
const nameOf = (name) => (name instanceof URL ? name.pathname : String(name));

/** @param {unknown} name */
function readOnly(name) {
  throw fileError("EROFS", name);
}

const fs = {
  /**
   * @param {string | URL | 0} name
   * @param {any} [options] an encoding, or an object with one
   */
  readFileSync(name, options) {
    if (name === 0 || name === "/dev/stdin")
      throw new Error("the input does not end before the match does; read it a line at a time");
    const bytes = readFile(OWN, nameOf(name));
    const encoding = typeof options === "string" ? options : options?.encoding;
    return encoding ? withoutMark(bytes.toString(encoding)) : bytes;
  },
  /** @param {string | URL} name */
  statSync: (name) =>
    withFile(OWN, nameOf(name), ({ isFolder, size }) => ({
      size,
      isFile: () => !isFolder,
      isDirectory: () => isFolder,
    })),
  /** @param {string | URL} name */
  existsSync(name) {
    try {
      return Boolean(fs.statSync(name));
    } catch {
      return false;
    }
  },
  /** @param {string | URL} name */
  readdirSync: (name) => listFolder(nameOf(name)),
  /**
   * @param {number} fd
   * @param {Uint8Array} buffer
   */
  readSync(fd, buffer, offset = 0, length = buffer.length - offset) {
    if (fd !== 0) throw new Error("readSync reads only standard input; use readFileSync for a file");
    speakLines();
    return readInto(buffer.subarray(offset, offset + length));
  },
  /** @type {(fd: number, data: string | Uint8Array) => number} */
  writeSync: (fd, data) => (fd === 1 ? print : log)(textOf(data)),
  /** @type {(name: any, data: string | Uint8Array) => void} */
  writeFileSync: (name, data) => void (name === 1 || name === 2 ? fs.writeSync(name, data) : readOnly(name)),
  appendFileSync: readOnly,
  createWriteStream: readOnly,
  mkdirSync: readOnly,
  promises: {
    /** @type {(name: string | URL, options?: any) => Promise<any>} */
    readFile: async (name, options) => fs.readFileSync(name, options),
    /** @param {string | URL} name */
    readdir: async (name) => fs.readdirSync(name),
    /** @param {string | URL} name */
    writeFile: async (name) => readOnly(name),
  },
};

/**
 * @param {any} holds
 * @param {string} [message]
 */
function assert(holds, message = "the assertion failed") {
  if (!holds) throw Object.assign(new Error(message), { name: "AssertionError" });
}
assert.ok = assert;
/** @type {(got: any, wanted: any, message?: string) => void} */
assert.equal = (got, wanted, message) =>
  void (Object.is(got, wanted) || assert(false, message ?? `${inspect(got)} is not ${inspect(wanted)}`));
assert.strictEqual = assert.equal;

/** @type {Record<string, any>} */
export const builtIn = {
  __proto__: null,
  rung,
  assert,
  events: Object.assign(EventEmitter, { EventEmitter }),
  fs,
  "fs/promises": fs.promises,
  path,
  perf_hooks: { performance },
  process,
  readline: { createInterface },
  "readline/promises": { createInterface },
  url,
  util: { format, inspect, TextDecoder, TextEncoder },
};

function readline() {
  speakLines();
  return readLine();
}

Object.assign(globalThis, timers, { console, process, structuredClone, Buffer, TextDecoder, TextEncoder, URL });
Object.assign(globalThis, { global: globalThis, readline, print: printLine, printErr: logLine });
