// Bytes and UTF-8.

import { addressOf, native, withText } from "./native.js";

/**
 * @param {Uint8Array} bytes
 * @returns {string}
 */
export const decode = (bytes) => native.qjs_new_string(addressOf(bytes), bytes.length);

/** @param {string} text */
export const withoutMark = (text) => (text[0] === "\ufeff" ? text.slice(1) : text);

/** @param {string} text */
export function encode(text) {
  return withText(text, (address, length) => {
    const bytes = new Uint8Array(length);
    native.memcpy(addressOf(bytes), address, length);
    return bytes;
  });
}

/** The part of Node's Buffer that reading a file or a stream needs. */
export class Buffer extends /** @type {any} */ (Uint8Array) {
  /** @param {number} size */
  static alloc(size) {
    return new this(size);
  }

  /**
   * @param {any} source
   * @param {any[]} rest an encoding, or an offset and a length
   */
  static from(source, ...rest) {
    if (typeof source !== "string") return new this(source, ...rest);
    if (rest[0] === "base64") return new this(super.fromBase64(source));
    return new this(rest[0] === "hex" ? super.fromHex(source) : encode(source));
  }

  /** @param {Uint8Array[]} parts */
  static concat(parts) {
    const whole = new this(parts.reduce((sum, part) => sum + part.length, 0));
    let at = 0;
    for (const part of parts) {
      whole.set(part, at);
      at += part.length;
    }
    return whole;
  }

  /** @param {...any} args as Uint8Array takes them */
  constructor(...args) {
    super(...args);
  }

  toString(encoding = "utf8", start = 0, end = this.length) {
    const bytes = this.subarray(start, end);
    if (encoding === "base64") return bytes.toBase64();
    if (encoding === "hex") return bytes.toHex();
    if (/^(utf-?8|ascii)$/i.test(encoding)) return decode(bytes);
    throw new TypeError(`the encoding ${encoding} is not offered; there are utf8, base64 and hex`);
  }
}

export class TextEncoder {
  encode(text = "") {
    return encode(String(text));
  }
}

export class TextDecoder {
  /** @param {ArrayBuffer | ArrayBufferView} data */
  decode(data) {
    const bytes = ArrayBuffer.isView(data)
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
      : new Uint8Array(data);
    return withoutMark(decode(bytes));
  }
}
