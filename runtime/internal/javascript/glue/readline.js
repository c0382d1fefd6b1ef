// Node's process.stdin and readline, for bots that speak the line protocol.

import { EventEmitter } from "./events.js";
import { readLine, speakLines } from "./streams.js";
import { Buffer } from "./text.js";

/**
 * Yields the value of each event, and keeps those that come while the bot is busy.
 * @param {EventEmitter} emitter
 * @param {string} event
 */
function iterate(emitter, event) {
  const values = [];
  const readers = [];
  const listener = (value) => (readers.length > 0 ? readers.shift()({ value, done: false }) : values.push(value));
  emitter.on(event, listener);
  return {
    next: () =>
      values.length > 0
        ? Promise.resolve({ value: values.shift(), done: false })
        : new Promise((resolve) => readers.push(resolve)),
    async return() {
      emitter.off(event, listener);
      return { value: undefined, done: true };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** A source of input. A match never pauses it, and never ends it. */
class Input extends EventEmitter {
  /**
   * @param {string} event
   * @param {Function} listener
   */
  on(event, listener) {
    if (["line", "data", "readable"].includes(event)) speakLines();
    return super.on(event, listener);
  }

  pause() {
    return this;
  }

  resume() {
    return this;
  }
}

class Stdin extends Input {
  fd = 0;
  isTTY = false;
  #asText = false;
  #unread = null;

  setEncoding() {
    this.#asText = true;
    return this;
  }

  read() {
    const chunk = this.#unread;
    this.#unread = null;
    return chunk;
  }

  /** @param {string} line */
  deliver(line) {
    this.#unread = this.#asText ? `${line}\n` : Buffer.from(`${line}\n`);
    if (!this.emit("readable")) this.emit("data", this.read());
  }

  [Symbol.asyncIterator]() {
    return iterate(this, "data");
  }
}

export const stdin = new Stdin();

/** @type {Set<Interface>} */
const interfaces = new Set();

class Interface extends Input {
  /**
   * The prompt is not printed, since it would be taken for an answer.
   * @param {string} _prompt
   * @param {(line: string) => void} [callback] Without one, the result is a promise of the line.
   */
  question(_prompt, callback) {
    if (callback === undefined) return new Promise((resolve) => this.once("line", resolve));
    this.once("line", callback);
  }

  prompt() {}

  close() {
    if (interfaces.delete(this)) this.emit("close");
  }

  [Symbol.asyncIterator]() {
    return iterate(this, "line");
  }
}

export function createInterface() {
  const made = new Interface();
  interfaces.add(made);
  return made;
}

/** Waits for a line and gives it to the bot's listeners. It is false if there are none. */
export function deliverLine() {
  const byLine = [...interfaces].filter((reader) => reader.listenerCount("line") > 0);
  const byChunk = stdin.listenerCount("data") + stdin.listenerCount("readable") > 0;
  if (byLine.length === 0 && !byChunk) return false;
  const line = readLine();
  if (byChunk) stdin.deliver(line);
  for (const reader of byLine) reader.emit("line", line);
  return true;
}
