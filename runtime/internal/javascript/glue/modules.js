// Finds and runs a bot's modules. QuickJS links those that use import and export; the rest are CommonJS, or JSON.

import { CODE, OWN, readFile } from "./files.js";
import { unhandled } from "./loop.js";
import { atScratch, native, withText } from "./native.js";
import { builtIn } from "./node.js";
import { path, url } from "./path.js";
import { withoutMark } from "./text.js";

/**
 * @typedef {{ code: string, detail: string }} Fault
 * @typedef {{ name: string, line: number, optional: boolean }} Import
 * @typedef {{ isModule: boolean, fault?: Fault }} Script
 * @typedef {{ imports?: Import[], regexps: Record<string, number> }} Outline
 */

/** The Plan of plan.go. */
export const plan = {
  main: "",
  scripts: /** @type {Record<string, Script>} */ ({}),
  outlines: /** @type {Record<string, Outline>} */ ({}),
  data: [],
  admitting: false,
};

/** The files that can be imported, by their names in lower case: a bot's own computer may not tell cases apart. */
const importable = new Map();

const SELF = "rung:/modules.js";
const BUILT_IN = "node:";
const ENDINGS = ["", ".js", ".ts", ".mjs", ".mts", ".cjs", ".cts", ".json", "/index.js", "/index.ts"];
const REJECTED = 2;

/** @param {string} text a Plan as JSON */
export function adoptPlan(text) {
  Object.assign(plan, JSON.parse(text));
  for (const name of [...Object.keys(plan.scripts), ...plan.data]) importable.set(name.toLowerCase(), name);
}

/**
 * @param {string} name
 * @returns {string | undefined}
 */
function findFile(name) {
  const stem = name.slice(1).toLowerCase();
  const candidates = [...ENDINGS.map((ending) => path.normalize(`./${stem}${ending}`)), stem.replace(/js$/, "ts")];
  return importable.get(candidates.find((candidate) => importable.has(candidate)));
}

/**
 * Returns the name of a file, or of a built-in module after "node:".
 * @param {string} wanted
 * @param {string} importer
 */
export function resolve(wanted, importer) {
  if (wanted.startsWith("rung:/")) return wanted;
  const bare = wanted.replace(BUILT_IN, "");
  if (bare in builtIn) return BUILT_IN + bare;

  const file = findFile(path.resolve(path.dirname(importer), wanted));
  const isPath = /^\.{0,2}\/|^\.{1,2}$/.test(wanted);
  if (isPath && file !== undefined) return file;
  let help = `the entry has ${[...importable.values()].join(", ")}`;
  if (!isPath)
    help = file
      ? `write "./${wanted}" for your own file`
      : `there are no npm packages, only your own files and ${Object.keys(builtIn).join(", ")}`;
  throw Object.assign(new Error(`cannot import "${wanted}": ${help}`), { code: "MODULE_NOT_FOUND" });
}

/**
 * A script's code as the engine gets it. What is added leaves each line where it was, and hands over any top-level act.
 * @param {string} name
 */
function codeOf(name) {
  const { isModule, fault } = plan.scripts[name];
  if (fault) throw new SyntaxError(fault.detail);
  const code = readFile(CODE, name).toString();
  const act = 'typeof act === "undefined" ? undefined : act';
  if (!isModule) return `(function (exports, require, module, __filename, __dirname) {${code}\n;return ${act}})`;
  const meta = {
    url: `file:///${name}`,
    filename: `/${name}`,
    dirname: path.dirname(`/${name}`),
    main: name === plan.main,
  };
  return `Object.assign(import.meta, ${JSON.stringify(meta)});${code}${meta.main ? `\n;export const $act = ${act}` : ""}`;
}

/**
 * @param {Function} call qjs_eval, or qjs_compile with its further arguments
 * @param {string} name
 * @param {string} code
 * @param {boolean} isModule
 * @param {number[]} rest
 */
function callEngine(call, name, code, isModule, ...rest) {
  return withText(name, (atName) =>
    withText(code, (atCode, length) => call(atCode, length, atName, Number(isModule), ...rest)),
  );
}

/**
 * Throws the engine's SyntaxError, if it has one for a script.
 * @param {string} name
 */
export function compile(name) {
  const bytecode = callEngine(native.qjs_compile, name, codeOf(name), plan.scripts[name].isModule, 0, atScratch);
  if (bytecode === 0) throw native.qjs_get_exception();
}

/**
 * What has been run, or is being run. The modules that this file writes import it.
 * @type {Map<string, { exports: any, act?: any }>}
 */
export const loaded = new Map();

/** A main file that has both import and module.exports sets this. */
const mainModule = { exports: {}, act: undefined };

/** @param {string} importer */
function requireFrom(importer) {
  return Object.assign((wanted) => load(resolve(String(wanted), importer)), { main: mainModule });
}

builtIn.module = { createRequire: (address) => requireFrom(url.fileURLToPath(address)) };

/**
 * Starts a module that uses import or export, and returns a promise that it has run.
 * @param {string} name
 * @returns {Promise<unknown>}
 */
function evaluate(name) {
  const code = `import * as exports from ${JSON.stringify(`/${name}`)}; import { loaded } from "${SELF}";
    loaded.set(${JSON.stringify(name)}, { exports });`;
  return callEngine(native.qjs_eval, `rung:/${name}`, code, true);
}

/** @param {string} name */
function runModule(name) {
  const promise = evaluate(name);
  if (native.qjs_promise_state(promise) === REJECTED) {
    const reason = native.qjs_promise_result(promise);
    unhandled.delete(reason);
    throw reason;
  }
  if (!loaded.has(name)) throw new Error(`${name} awaits at its top level, so use import for it, and not require`);
}

/** @param {string} name */
function runCommonJS(name) {
  const module = name === plan.main ? mainModule : { exports: {}, act: undefined };
  const run = callEngine(native.qjs_eval, name, codeOf(name), false);
  loaded.set(name, module);
  try {
    module.act = run.call(
      module.exports,
      module.exports,
      requireFrom(name),
      module,
      `/${name}`,
      path.dirname(`/${name}`),
    );
  } catch (error) {
    loaded.delete(name);
    throw error;
  }
}

/** @param {string} name */
function readJSON(name) {
  const text = withoutMark(readFile(OWN, name).toString());
  try {
    return JSON.parse(text);
  } catch (error) {
    throw error instanceof SyntaxError ? new SyntaxError(`${name} is not JSON: ${error.message}`) : error;
  }
}

/**
 * Returns a module's exports, after running it if this is the first time.
 * @param {string} name
 */
export function load(name) {
  if (!loaded.has(name)) {
    if (name.startsWith(BUILT_IN)) loaded.set(name, { exports: builtIn[name.slice(BUILT_IN.length)] });
    else if (!Object.hasOwn(plan.scripts, name)) loaded.set(name, { exports: readJSON(name) });
    else if (plan.scripts[name].isModule) runModule(name);
    else runCommonJS(name);
  }
  return loaded.get(name).exports;
}

/** The module that first imported each other one. */
const importers = new Map();

/** The modules whose linking waits while a CommonJS module runs. The engine would crash if it met one again. */
let waiting = new Set();

/**
 * Resolves an import for the engine.
 * @param {string} wanted
 * @param {string} importer
 */
export function link(wanted, importer) {
  const name = resolve(wanted, importer);
  if (waiting.has(name))
    throw new Error(`${name} is in a cycle of imports that mixes import and require; use only one of them`);
  if (!importers.has(name)) importers.set(name, importer);
  return name;
}

/** @param {string} name */
function loadWhileLinking(name) {
  const before = waiting;
  waiting = new Set(before);
  for (let at = importers.get(name); at !== undefined && !waiting.has(at); at = importers.get(at)) waiting.add(at);
  try {
    return load(name);
  } finally {
    waiting = before;
  }
}

/**
 * The code that the engine links for an import. Any other kind of module is run
 * now, since only that shows which names it exports.
 * @param {string} name
 */
export function codeToImport(name) {
  if (plan.scripts[name]?.isModule) return codeOf(name);
  const exports = loadWhileLinking(name);
  const keys = plan.data.includes(name) ? [] : Object.keys(Object(exports)).filter((key) => key !== "default");
  const named = keys
    .map((key) => JSON.stringify(key))
    .map((key, i) => `const v${i} = all[${key}]; export { v${i} as ${key} };`);
  return `import { load } from "${SELF}"; const all = load(${JSON.stringify(name)}); export default all; ${named.join("")}`;
}

/** Runs the main file. */
export async function runMain() {
  const { main } = plan;
  Object.assign(globalThis, {
    require: requireFrom(main),
    module: mainModule,
    exports: mainModule.exports,
    __dirname: "/",
    __filename: `/${main}`,
  });
  if (plan.scripts[main].isModule) await evaluate(main);
  else runCommonJS(main);
}

/** @returns {Function | undefined} the act of the main file, however that offers it */
export function findAct() {
  const { exports } = loaded.get(plan.main);
  const holders = [exports, exports?.default, mainModule.exports];
  const holder = holders.find((candidate) => typeof candidate?.act === "function");
  if (holder) return holder.act.bind(holder);
  return [exports?.$act, mainModule.act, ...holders].find((candidate) => typeof candidate === "function");
}
