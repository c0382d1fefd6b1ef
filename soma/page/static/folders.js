// Reads a folder that was dropped or chosen, without what is no part of an entry. The
// server leaves out the same; this saves sending it, and keeps secrets on the machine.

/**
 * A browser reads a File only while it is unchanged on disk. One that was
 * dropped has an entry, which gives it afresh.
 * @typedef {{file: File, entry?: FileSystemFileEntry}} Held
 */

/**
 * A file has read, and a folder has list.
 * @typedef {{name: string, read?: () => Promise<Held>, list?: () => Promise<Item[]>}} Item
 */

/**
 * An entry.Sieve, which has the meaning of each field.
 * @typedef {{
 *   names: string[], endings: string[], markers: string[], environment: string[], outputs: string[],
 *   mains: string[], scripts: string[], maxFiles: number, maxBytes: number,
 * }} Sieve
 */

/** A folder with more files than this, such as a home folder, is not read to its end. */
const MOST_READ = 10_000;

/**
 * @param {FileSystemFileEntry} entry
 * @returns {Promise<Held>}
 */
export function read(entry) {
  return new Promise((resolve, reject) => entry.file((file) => resolve({ file, entry }), reject));
}

/**
 * @param {File} file
 * @returns {Item}
 */
export const fileItem = (file) => ({ name: file.name, read: () => Promise.resolve({ file }) });

/**
 * @param {FileSystemEntry} entry
 * @returns {Item}
 */
export function droppedItem(entry) {
  if (!entry.isDirectory) return { name: entry.name, read: () => read(/** @type {FileSystemFileEntry} */ (entry)) };
  const list = async () => {
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @type {Item[]} */
    const items = [];
    for (;;) {
      /** @type {FileSystemEntry[]} */
      const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
      if (batch.length === 0) return items;
      items.push(...batch.map(droppedItem));
    }
  };
  return { name: entry.name, list };
}

/**
 * Makes a tree of the files that a chooser of folders gives, from a depth of their paths.
 * @param {File[]} files
 * @returns {Item[]}
 */
export function chosenItems(files, depth = 0) {
  /** @type {Map<string, File[]>} */
  const folders = new Map();
  const items = [];
  for (const file of files) {
    const [name, below] = file.webkitRelativePath.split("/").slice(depth);
    if (below === undefined) items.push(fileItem(file));
    else if (!folders.get(name)?.push(file)) folders.set(name, [file]);
  }
  return [...items, ...[...folders].map(([name, inside]) => ({ name, list: () => Promise.resolve(chosenItems(inside, depth + 1)) }))];
}

/**
 * @param {Item[]} items
 * @param {string[]} names
 */
export const holds = (items, names) => items.some(({ name }) => names.includes(name));

/**
 * @param {string} name
 * @param {string[]} endings
 */
const endsWith = (name, endings) => endings.some((ending) => name.toLowerCase().endsWith(ending));

/**
 * @param {Item} item
 * @param {Item[]} beside
 * @param {Sieve} sieve
 */
async function isLitter(item, beside, sieve) {
  const name = item.name.toLowerCase();
  if (name.startsWith(".") || sieve.names.includes(name) || endsWith(name, sieve.endings)) return true;
  if (sieve.environment.includes(name) && holds(beside, ["pyvenv.cfg"])) return true;
  if (name === "target" && holds(beside, ["Cargo.toml"])) return true;
  const inside = await item.list?.();
  if (!inside || holds(inside, sieve.mains)) return false;
  return holds(inside, sieve.markers) || (sieve.outputs.includes(item.name) && !inside.some((file) => endsWith(file.name, sieve.scripts)));
}

/**
 * A model is its two files, whatever it was trained with.
 * @param {Item[]} items
 * @param {Sieve} sieve
 */
function modelAmong(items, sieve) {
  const own = items.filter(({ name }) => name === "model.onnx" || name === "manifest.json");
  const playsInstead = items.some(({ name }) => endsWith(name, [".wasm"]) || sieve.scripts.some((ending) => name.toLowerCase() === `bot${ending}`));
  return own.length === 2 && !playsInstead ? own : null;
}

/**
 * Gathers the files of an entry's top folder and those below it.
 * @param {Item[]} items
 * @param {Sieve} sieve
 * @returns {Promise<{files: Map<string, Held>, leftOut: string[]}>} The files by their paths.
 */
export async function gather(items, sieve) {
  const files = new Map();
  /** @type {string[]} */
  const leftOut = [];
  /** @type {(items: Item[], prefix: string, only: Item[] | null) => Promise<void>} */
  const walk = async (items, prefix, only) => {
    for (const item of items) {
      const path = prefix + item.name;
      if (only ? !only.includes(item) : await isLitter(item, items, sieve)) leftOut.push(item.list ? `${path}/` : path);
      else if (item.list) await walk(await item.list(), `${path}/`, null);
      else files.set(path, await item.read?.());
      if (files.size > MOST_READ) throw new Error(`it has more than ${MOST_READ.toLocaleString("en")} files`);
    }
  };
  await walk(items, "", modelAmong(items, sieve));
  return { files, leftOut: leftOut.sort() };
}
