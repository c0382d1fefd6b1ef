// Reading the trees that the host mounts.

import { addressOf, atScratch, native, scratch, transfer, withText, word } from "./native.js";
import { Buffer, decode } from "./text.js";

/** The descriptors of the entry's own files, and of the roots in plan.go. */
export const OWN = 3;
export const PLAN = 4;
export const CODE = 5;

const FOLDER = 3;
const CAUSES = {
  ENOENT: "no such file or directory",
  EISDIR: "it is a directory",
  ENOTDIR: "not a directory",
  EROFS: "a bot's files are read-only",
};

/**
 * @param {keyof CAUSES} code
 * @param {unknown} name
 */
export function fileError(code, name) {
  return Object.assign(new Error(`${code}: ${CAUSES[code]}: '${name}'`), { code });
}

/**
 * @template T
 * @param {number} root
 * @param {string} name
 * @param {(file: { descriptor: number, isFolder: boolean, size: number }) => T} use
 */
export function withFile(root, name, use) {
  const failed = withText(name, (address, length) => native.path_open(root, 0, address, length, 0, 0, 0, 0, atScratch));
  if (failed) throw fileError("ENOENT", name);
  const descriptor = word(0);
  try {
    native.fd_filestat_get(descriptor, atScratch);
    return use({ descriptor, isFolder: scratch.getUint8(16) === FOLDER, size: word(32) });
  } finally {
    native.fd_close(descriptor);
  }
}

/**
 * @param {number} root
 * @param {string} name
 * @returns {any} a Buffer
 */
export function readFile(root, name) {
  return withFile(root, name, ({ descriptor, isFolder, size }) => {
    if (isFolder) throw fileError("EISDIR", name);
    const bytes = /** @type {any} */ (Buffer.alloc(size));
    transfer(native.fd_read, descriptor, addressOf(bytes), size);
    return bytes;
  });
}

/** @param {string} name of a folder of the entry */
export function listFolder(name) {
  const HEADER_BYTES = 24;
  const DOTS = 2; // "." and ".." come first.
  const record = new Uint8Array(HEADER_BYTES + 256);
  return withFile(OWN, name, ({ descriptor, isFolder }) => {
    if (!isFolder) throw fileError("ENOTDIR", name);
    for (const names = []; ;) {
      native.fd_readdir(descriptor, addressOf(record), record.length, DOTS + names.length, atScratch);
      if (word(0) === 0) return names;
      names.push(decode(record.subarray(HEADER_BYTES, HEADER_BYTES + record[16])));
    }
  });
}
