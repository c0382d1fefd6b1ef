// Loaded before a test's script, so that it can import "rung/browser" and the chain's clients from anywhere in the tree.

import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread) register(import.meta.url);

/** @type {import("node:module").ResolveHook} */
export function resolve(name, context, next) {
  if (/^(viem|@x402)(\/|$)/.test(name)) return next(name, { ...context, parentURL: new URL("../../.tools/node/", import.meta.url).href });
  return next(name === "rung/browser" ? new URL("browser.mjs", import.meta.url).href : name, context);
}
