// The files of a form: chosen or dropped, added to one another, and sent as they now are on disk.

/**
 * A browser reads a File only while it is unchanged on disk. One that was
 * dropped has an entry, which gives it afresh.
 * @typedef {{file: File, entry?: FileSystemFileEntry}} Held
 */

/** @type {WeakMap<HTMLInputElement, Map<string, Held>>} By name. */
const holdings = new WeakMap();

/** @param {HTMLInputElement} input */
function heldBy(input) {
  const held = holdings.get(input) ?? new Map();
  holdings.set(input, held);
  return /** @type {Map<string, Held>} */ (held);
}

/**
 * @param {HTMLInputElement} input
 * @param {File} file
 */
function lineFor(input, { name, size }) {
  const remove = Object.assign(document.createElement("button"), { type: "button", className: "small quiet", textContent: "Remove", ariaLabel: `Remove ${name}` });
  remove.addEventListener("click", (event) => {
    event.preventDefault(); // Or the label around it would open the chooser.
    heldBy(input).delete(name);
    show(input);
    input.focus();
  });
  const line = document.createElement("span");
  line.append(`${name} · ${size.toLocaleString("en")} bytes`, remove);
  return line;
}

/**
 * Gives an input the files that are held for it, and lists them.
 * @param {HTMLInputElement} input
 */
function show(input) {
  const files = [...heldBy(input).values()].map(({ file }) => file);
  const chosen = new DataTransfer();
  for (const file of files) chosen.items.add(file);
  input.files = chosen.files;
  input.closest(".drop")?.querySelector("output")?.replaceChildren(...files.map((file) => lineFor(input, file)));
}

/**
 * Files add up where several are taken, and one of the same name is replaced.
 * @param {HTMLInputElement} input
 * @param {Held[]} more
 */
function add(input, more) {
  const held = heldBy(input);
  if (!input.multiple && more.length > 0) held.clear();
  for (const item of input.multiple ? more : more.slice(0, 1)) {
    if (held.get(item.file.name)?.file !== item.file) held.set(item.file.name, item);
  }
  show(input);
}

/**
 * @param {FileSystemFileEntry} entry
 * @returns {Promise<Held>}
 */
function read(entry) {
  return new Promise((resolve, reject) => entry.file((file) => resolve({ file, entry }), reject));
}

/**
 * A dropped folder stands for the files directly inside it.
 * @param {DataTransferItem} item
 * @returns {Promise<Held[]>}
 */
async function filesOf(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (!entry?.isDirectory) return file ? [{ file, entry: /** @type {FileSystemFileEntry | null} */ (entry) ?? undefined }] : [];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {FileSystemEntry[]} */
  const children = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return Promise.all(children.map((child) => read(/** @type {FileSystemFileEntry} */ (child))));
    children.push(...batch.filter(({ isFile, name }) => isFile && !name.startsWith(".")));
  }
}

/**
 * Reads a form's dropped files afresh, and lets go of those that the browser will no longer read.
 * @param {HTMLFormElement} form
 * @returns {Promise<string[]>} The names of those, which must be chosen again.
 */
export async function refreshFiles(form) {
  const lost = [];
  for (const input of form.querySelectorAll("input")) {
    const held = holdings.get(input);
    for (const [name, item] of held ?? []) {
      try {
        const fresh = item.entry ? await read(item.entry) : item;
        const reader = fresh.file.stream().getReader();
        await reader.read();
        await reader.cancel();
        held?.set(name, fresh);
      } catch {
        held?.delete(name);
        lost.push(name);
      }
    }
    if (held) show(input);
  }
  return lost;
}

// Choosing the same files again is a "cancel", though it gives them afresh.
for (const type of ["change", "cancel"]) {
  document.addEventListener(type, ({ target }) => {
    if (target instanceof HTMLInputElement && target.type === "file") add(target, [...(target.files ?? [])].map((file) => ({ file })));
  });
}

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, async (event) => {
    const zone = event.target instanceof Element && event.target.closest(".drop");
    const input = zone && zone.querySelector("input");
    if (!input) return;
    event.preventDefault();
    zone.classList.toggle("over", type === "dragover");
    if (type === "drop") add(input, (await Promise.all([...(event.dataTransfer?.items ?? [])].map(filesOf))).flat());
  });
}
