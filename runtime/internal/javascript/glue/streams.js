// The standard streams. What a bot prints goes to its log, until it asks for
// input. From then on it speaks the line protocol, and what it prints is its answer.

import { addressOf, native, transfer, withText } from "./native.js";
import { decode } from "./text.js";

const [STDIN, STDOUT, STDERR] = [0, 1, 2];
const NEWLINE = 10;

export const protocol = {
  /** @type {"starting" | "act" | "lines"} */
  mode: "starting",
  /** The bot has read a view and not yet answered it. */
  owesAnswer: false,
};

/**
 * @param {number} stream
 * @param {string} text
 */
const write = (stream, text) => withText(text, (address, length) => transfer(native.fd_write, stream, address, length));

/** @param {string} text */
export const log = (text) => write(STDERR, text);

/** @param {string} text */
export function answer(text) {
  protocol.owesAnswer = false;
  return write(STDOUT, text);
}

/** @param {string} text */
export const print = (text) => (protocol.mode === "lines" ? answer(text) : log(text));

/** Must come before the bot itself reads any input. */
export function speakLines() {
  if (protocol.mode === "act") throw new Error("act(view) cannot read input, since each view is given to it");
  protocol.mode = "lines";
}

/**
 * Waits for input, and returns how many bytes it put in the buffer.
 * @param {Uint8Array} buffer
 */
export function readInto(buffer) {
  const count = transfer(native.fd_read, STDIN, addressOf(buffer), buffer.length);
  protocol.owesAnswer = true;
  return count;
}

let line = new Uint8Array(1 << 16);

/** Waits for the next view. The host never sends a second before the first has been read. */
export function readLine() {
  let length = 0;
  while (line[length - 1] !== NEWLINE) {
    if (length === line.length) line = new Uint8Array(line.buffer.transfer(2 * length));
    length += readInto(line.subarray(length));
  }
  return decode(line.subarray(0, length - 1));
}
