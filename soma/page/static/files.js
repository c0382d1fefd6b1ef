// The files of a form: chosen or dropped, added to one another, and sent as they now are on disk.
// An input with data-sieve takes an entry, whose files keep their folders.

import { chosenItems, droppedItem, fileItem, gather, holds, read } from "./folders.js";

/** @typedef {import("./folders.js").Held} Held */
/** @typedef {import("./folders.js").Item} Item */
/** @typedef {import("./folders.js").Sieve} Sieve */

/**
 * What an input holds: files by their paths, the name of the folder that they are, a remark on the last choice,
 * and the name that was last offered for them.
 * @typedef {{files: Map<string, Held>, folder?: string, remark?: string, offered?: string}} Holding
 */

/** @type {WeakMap<HTMLInputElement, Holding>} */
const holdings = new WeakMap();

const ARCHIVE = /\.(zip|tar|tar\.gz|tgz)$/i;

/** @param {HTMLInputElement} input */
function heldBy(input) {
  const held = holdings.get(input) ?? { files: new Map() };
  holdings.set(input, held);
  return /** @type {Holding} */ (held);
}

/**
 * @param {HTMLInputElement} input
 * @returns {Sieve | null}
 */
const sieveOf = (input) => JSON.parse(input.dataset.sieve ?? "null");

/** @param {number} count */
const figure = (count) => count.toLocaleString("en");

/**
 * Sums files by the first part of their paths. A folder's name ends in a slash.
 * @param {Map<string, Held>} files
 */
function groupsOf(files) {
  /** @type {Map<string, {paths: string[], bytes: number}>} */
  const groups = new Map();
  for (const [path, { file }] of files) {
    const name = path.slice(0, path.indexOf("/") + 1) || path;
    const group = groups.get(name) ?? { paths: [], bytes: 0 };
    group.paths.push(path);
    group.bytes += file.size;
    groups.set(name, group);
  }
  return [...groups].map(([name, group]) => ({ name, ...group })).sort((a, b) => a.name.localeCompare(b.name));
}

/**
 * @param {HTMLInputElement} input
 * @param {{name: string, paths: string[], bytes: number}} group
 */
function lineFor(input, { name, paths, bytes }) {
  const remove = Object.assign(document.createElement("button"), { type: "button", className: "small quiet", textContent: "Remove", ariaLabel: `Remove ${name}` });
  remove.addEventListener("click", (event) => {
    event.preventDefault(); // Or the label around it would open the chooser.
    for (const path of paths) heldBy(input).files.delete(path);
    show(input);
    input.focus();
  });
  const count = name.endsWith("/") ? ` · ${figure(paths.length)} ${paths.length === 1 ? "file" : "files"}` : "";
  const line = document.createElement("span");
  line.append(`${name}${count} · ${figure(bytes)} bytes`, remove);
  return line;
}

/**
 * Says why files are too much to send, if they are.
 * @param {Map<string, Held>} files
 * @param {Sieve | null} sieve
 */
function excessOf(files, sieve) {
  const bytes = [...files.values()].reduce((sum, { file }) => sum + file.size, 0);
  if (!sieve || (files.size <= sieve.maxFiles && bytes <= sieve.maxBytes)) return "";
  return `An entry holds at most ${figure(sieve.maxFiles)} files and ${figure(sieve.maxBytes)} bytes, and this is ${figure(files.size)} and ${figure(bytes)}. Remove what the bot does not read.`;
}

/**
 * Names an entry as `rung submit` does: after its folder, or else its main file.
 * @param {Holding} held
 * @param {Sieve} sieve
 */
function nameOf({ files, folder }, sieve) {
  if (files.size === 0) return "";
  const paths = [...files.keys()];
  const main = sieve.mains.find((name) => files.has(name)) ?? paths.find((path) => /\.(onnx|wasm)$/i.test(path)) ?? paths[0];
  return folder ?? main.replace(/(\.tar)?\.[^.]*$/i, "").replace(/(?<=.) ?\(\d+\)$/, "");
}

/**
 * Fills in the name of an input's entry, unless someone has given it another.
 * @param {HTMLInputElement} input
 */
function offerName(input) {
  const [held, sieve, field] = [heldBy(input), sieveOf(input), input.form?.querySelector("[data-entry-name]")];
  if (!sieve || !(field instanceof HTMLInputElement) || (field.value && field.value !== held.offered)) return;
  field.value = held.offered = nameOf(held, sieve).slice(0, field.maxLength);
  if (field === document.activeElement) field.select(); // What is typed next takes its place.
}

/**
 * Gives an input the files that are held for it, and lists them.
 * @param {HTMLInputElement} input
 */
function show(input) {
  const { files, remark } = heldBy(input);
  const chosen = new DataTransfer();
  for (const { file } of files.values()) chosen.items.add(file);
  input.files = chosen.files;
  offerName(input);
  const excess = excessOf(files, sieveOf(input));
  input.setCustomValidity(excess);
  const remarks = [remark, excess].filter(Boolean).map((textContent) => Object.assign(document.createElement("small"), { textContent }));
  input.closest(".drop")?.querySelector("output")?.replaceChildren(...groupsOf(files).map((group) => lineFor(input, group)), ...remarks);
}

/**
 * A folder stands for the files directly inside it.
 * @param {Holding} held
 * @param {Item[]} items
 * @param {boolean} many whether the input takes several files
 */
async function addFiles(held, items, many) {
  const inside = await Promise.all(items.map(async (item) => (await item.list?.())?.filter(({ name }) => !name.startsWith(".")) ?? [item]));
  const files = inside.flat().filter((item) => item.read);
  if (!many && files.length > 0) held.files.clear();
  for (const item of many ? files : files.slice(0, 1)) held.files.set(item.name, /** @type {Held} */ (await item.read?.()));
}

/**
 * An archive, or a folder with a main file, is the whole entry. Anything else is added to it, over any file of the same path.
 * @param {Holding} held
 * @param {Item[]} items
 * @param {Sieve} sieve
 */
async function addToEntry(held, items, sieve) {
  const alone = items.length === 1 ? items[0] : undefined;
  const inside = await alone?.list?.();
  const isTop = inside && (held.files.size === 0 || alone?.name === held.folder || holds(inside, sieve.mains));
  const { files, leftOut } = await gather(isTop ? inside : items, sieve);
  if (isTop || ARCHIVE.test(alone?.name ?? "")) held.files.clear();
  if (held.files.size === 0) held.folder = isTop ? alone?.name : undefined;
  for (const [path, file] of files) held.files.set(path, file);
  const more = leftOut.length > 8 ? `, and ${figure(leftOut.length - 8)} more` : "";
  held.remark = leftOut.length > 0 ? `Left out: ${leftOut.slice(0, 8).join(", ")}${more}` : "";
}

/**
 * @param {HTMLInputElement} input
 * @param {Item[]} items
 */
async function add(input, items) {
  const [held, sieve] = [heldBy(input), sieveOf(input)];
  try {
    if (items.length > 0) await (sieve ? addToEntry(held, items, sieve) : addFiles(held, items, input.multiple));
  } catch (error) {
    held.remark = `That was not added: ${/** @type {Error} */ (error).message}`;
  }
  show(input);
}

/** @type {Promise<void>} Choices are added in their order, and before a form is sent. */
let adding = Promise.resolve();

/**
 * @param {HTMLInputElement} input
 * @param {Item[]} items
 */
function enqueue(input, items) {
  adding = adding.then(() => add(input, items));
}

/**
 * Reads a form's dropped files afresh, and lets go of those that the browser will no longer read.
 * @param {HTMLFormElement} form
 * @returns {Promise<string[]>} The names of those, which must be chosen again.
 */
export async function refreshFiles(form) {
  await adding;
  const lost = [];
  for (const input of form.querySelectorAll("input")) {
    const held = holdings.get(input)?.files;
    for (const [path, item] of held ?? []) {
      try {
        const fresh = item.entry ? await read(item.entry) : item;
        const reader = fresh.file.stream().getReader();
        await reader.read();
        await reader.cancel();
        held?.set(path, fresh);
      } catch {
        held?.delete(path);
        lost.push(path);
      }
    }
    if (held) show(input);
  }
  return lost;
}

/** @param {EventTarget | null} target */
const inputAround = (target) => (target instanceof Element ? target.closest(".drop")?.querySelector("input") : null);

// Choosing the same files again is a "cancel", though it gives them afresh. A true one gives back those that are held.
for (const type of ["change", "cancel"]) {
  document.addEventListener(type, ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.type !== "file") return;
    const [input, files] = [inputAround(target) ?? target, [...(target.files ?? [])]];
    const known = new Set([...heldBy(input).files.values()].map(({ file }) => file));
    enqueue(input, target === input ? files.filter((file) => !known.has(file)).map(fileItem) : chosenItems(files));
    if (target !== input) target.value = "";
  });
}

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest(".drop [data-folder]");
  if (!button) return;
  event.preventDefault();
  /** @type {HTMLInputElement} */ (button.nextElementSibling).showPicker();
});

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    const input = inputAround(event.target);
    if (!input) return;
    event.preventDefault();
    input.closest(".drop")?.classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    enqueue(input, [...(event.dataTransfer?.items ?? [])].flatMap((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? [droppedItem(entry)] : file ? [fileItem(file)] : [];
    }));
  });
}

// An input sends a file under its bare name, so its path is put in here.
document.addEventListener("formdata", (event) => {
  const { target, formData } = /** @type {FormDataEvent} */ (event);
  for (const input of /** @type {HTMLFormElement} */ (target).querySelectorAll("input")) {
    const held = holdings.get(input);
    if (held) formData.delete(input.name);
    for (const [path, { file }] of held?.files ?? []) formData.append(input.name, file, path);
  }
});
