// Runs a cartridge's component on the browser's engine, which knows only core
// modules. A cartridge imports nothing, so a few sections say all that matters.

const SECTION = { coreModule: 1, coreInstance: 2, alias: 6, canon: 8, import: 10 };
const SORT = { func: 0, table: 1, memory: 2, global: 3 };
const PREAMBLE = [0x00, 0x61, 0x73, 0x6d, 0x0d, 0x00, 0x01, 0x00];

class Reader {
  at = 0;

  /** @param {Uint8Array<ArrayBuffer>} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @param {number} length */
  take(length) {
    if (this.at + length > this.bytes.length) throw new Error("The component is cut short.");
    return this.bytes.subarray(this.at, (this.at += length));
  }

  byte() {
    return this.take(1)[0];
  }

  number() {
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = this.byte();
      value += (byte & 0x7f) * weight;
      if (byte < 0x80) return value;
    }
  }

  name() {
    return new TextDecoder().decode(this.take(this.number()));
  }

  /** @param {() => void} readOne */
  each(readOne) {
    for (let left = this.number(); left > 0; left--) readOne();
  }
}

/**
 * The index spaces of one instance, as its sections fill them.
 * @typedef {object} Spaces
 * @property {WebAssembly.Exports[]} instances
 * @property {WebAssembly.ExportValue[][]} items By core sort.
 * @property {Lifted[]} lifted
 */

/**
 * @typedef {object} Lifted
 * @property {(...pointers: number[]) => number} invoke
 * @property {(old: number, oldSize: number, align: number, size: number) => number} realloc
 * @property {WebAssembly.Memory} memory
 */

/**
 * Compiles a component. The function that it returns makes one call on a fresh
 * instance, and throws the guest's code and message if the guest refuses.
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @returns {Promise<(name: string, input: string) => string>}
 */
export async function loadComponent(bytes) {
  const file = new Reader(bytes);
  if (!PREAMBLE.every((byte) => byte === file.byte())) throw new Error("The engine is not a WebAssembly component.");
  /** @type {WebAssembly.Module[]} */
  const modules = [];
  /** @type {{id: number, body: Uint8Array<ArrayBuffer>}[]} */
  const sections = [];
  while (file.at < bytes.length) {
    const id = file.byte();
    const body = file.take(file.number());
    if (id === SECTION.import) throw new Error("The component has imports, which a cartridge may not.");
    if (id === SECTION.coreModule) modules.push(await WebAssembly.compile(body));
    else sections.push({ id, body });
  }

  return (name, input) => {
    /** @type {Spaces} */
    const spaces = { instances: [], items: Object.values(SORT).map(() => []), lifted: [] };
    for (const { id, body } of sections) {
      const section = new Reader(body);
      if (id === SECTION.coreInstance) section.each(() => readInstance(section, spaces, modules));
      if (id === SECTION.alias) section.each(() => readAlias(section, spaces));
      if (id === SECTION.canon) section.each(() => readLift(section, spaces));
    }
    if (spaces.lifted.length !== 1) throw new Error("The component must export exactly one function.");
    return call(spaces.lifted[0], name, input);
  };
}

/**
 * @param {Reader} section
 * @param {Spaces} spaces
 * @param {WebAssembly.Module[]} modules
 */
function readInstance(section, { instances, items }, modules) {
  if (section.byte() === 1) {
    /** @type {WebAssembly.Exports} */
    const exports = {};
    section.each(() => (exports[section.name()] = items[section.byte()][section.number()]));
    instances.push(exports);
    return;
  }
  const module = modules[section.number()];
  /** @type {WebAssembly.Imports} */
  const imports = {};
  section.each(() => {
    const name = section.name();
    section.byte(); // The sort, which is always "instance".
    imports[name] = instances[section.number()];
  });
  instances.push(new WebAssembly.Instance(module, imports).exports);
}

/**
 * @param {Reader} section
 * @param {Spaces} spaces
 */
function readAlias(section, { instances, items }) {
  const coreSort = section.byte() === 0 ? section.byte() : -1;
  const target = section.byte();
  const index = section.number();
  if (target === 1) items[coreSort].push(instances[index][section.name()]);
  else if (target === 0) section.name();
  else section.number();
}

/**
 * @param {Reader} section
 * @param {Spaces} spaces
 */
function readLift(section, { items, lifted }) {
  if (section.byte() !== 0 || section.byte() !== 0) throw new Error("The component uses more than a lifted function.");
  /** @type {Record<string, unknown>} */
  const parts = { invoke: items[SORT.func][section.number()] };
  section.each(() => {
    const option = section.byte();
    if (option === 3) parts.memory = items[SORT.memory][section.number()];
    else if (option === 4) parts.realloc = items[SORT.func][section.number()];
    else if (option === 5) section.number(); // Post-return, of no use to an instance that is dropped.
    else if (option !== 0) throw new Error("The component's strings are not UTF-8.");
  });
  section.number(); // The function's type.
  lifted.push(/** @type {Lifted} */ (parts));
}

/**
 * @param {Lifted} lifted
 * @param {string} name
 * @param {string} input
 */
function call({ invoke, realloc, memory }, name, input) {
  const pointers = [name, input].flatMap((text) => {
    const bytes = new TextEncoder().encode(text);
    const pointer = realloc(0, 0, 1, bytes.length) >>> 0;
    new Uint8Array(memory.buffer).set(bytes, pointer);
    return [pointer, bytes.length];
  });
  const address = invoke(...pointers) >>> 0;
  const result = new DataView(memory.buffer, address, 24);
  /** @param {number} offset */
  const text = (offset) =>
    new TextDecoder("utf-8", { fatal: true }).decode(
      new Uint8Array(memory.buffer, result.getUint32(offset, true), result.getUint32(offset + 4, true)),
    );
  if (result.getUint8(0) !== 0) throw new Error(`${text(4)}: ${text(16)}`);
  return text(4);
}
