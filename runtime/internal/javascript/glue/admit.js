// Checks the scripts that a bot's main file leads to, without running any.

import { placeOf } from "./failure.js";
import { compile, load, plan, resolve } from "./modules.js";

/** @typedef {import("./modules.js").Fault} Fault */

/** @param {string} name of a script */
function placeOfBadRegexp(name) {
  for (const [text, line] of Object.entries(plan.outlines[name].regexps)) {
    const end = text.lastIndexOf("/");
    try {
      new RegExp(text.slice(1, end), text.slice(end + 1));
    } catch {
      return `${name}:${line}`;
    }
  }
}

/**
 * @param {string} name of a script or a JSON file
 * @returns {Fault | undefined}
 */
function syntaxFault(name) {
  const script = plan.scripts[name];
  if (script?.fault) return script.fault;
  try {
    (script ? compile : load)(name);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return {
      code: "SYNTAX_ERROR",
      detail: script ? `${placeOf(error) ?? placeOfBadRegexp(name) ?? name}: ${error.message}` : error.message,
    };
  }
}

/** @returns {Fault | undefined} the first fault, if there is one */
export function admit() {
  const reached = new Set([plan.main]);
  for (const name of reached) {
    const fault = syntaxFault(name);
    if (fault) return fault;
    for (const wanted of plan.outlines[name]?.imports ?? []) {
      try {
        const found = resolve(wanted.name, name);
        if (!found.includes(":")) reached.add(found);
      } catch (error) {
        if (!wanted.optional) return { code: "IMPORT_MISSING", detail: `${name}:${wanted.line}: ${error.message}` };
      }
    }
  }
}
