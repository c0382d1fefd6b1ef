// Headless Chromium for the scripts that internal/browsertest runs.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

/** @typedef {import("playwright-core").Page} Page */

const require = createRequire(new URL("../../.tools/node/", import.meta.url));
/** @type {import("playwright-core")} */
const { chromium } = require("playwright-core");
/** @type {{source: string}} */
const axe = require("axe-core");

/** @type {any} What the Go test passed. */
export const given = await json(process.stdin);

const browser = await chromium.launch({ executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim() });
/** @type {string[]} */
let complaints = [];

/**
 * Opens a page with cookies of its own. Errors on its console, breaches of its
 * Content-Security-Policy among them, and requests to other hosts fail `finish`.
 * It accepts a confirm() and counts any other dialog as an error.
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function visitor(options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  page.on("pageerror", (error) => complaints.push(`${page.url()}: ${error.stack ?? error}`));
  page.on("console", (message) => message.type() === "error" && complaints.push(`${message.location().url.slice(0, 200)}: ${message.text()}`));
  page.on("request", (request) => {
    if (/^(http|ws)s?:\/\/(?!127\.0\.0\.1|localhost)/.test(request.url())) complaints.push(`a request to ${request.url()}`);
  });
  page.on("dialog", (dialog) => {
    if (dialog.type() !== "confirm") complaints.push(`a dialog: ${dialog.message()}`);
    return dialog.accept();
  });
  return page;
}

/**
 * Takes an error that the test provoked off the list, such as Chromium's note
 * of a refused request. It must be there.
 * @param {RegExp} pattern
 */
export function expectComplaint(pattern) {
  assert.ok(complaints.some((complaint) => pattern.test(complaint)), `no complaint matches ${pattern}: ${complaints}`);
  complaints = complaints.filter((complaint) => !pattern.test(complaint));
}

/**
 * Returns the frame of a <rung-viewer> once it shows its match. In it, `viewer` is the player.
 * @param {import("playwright-core").Locator} element
 */
export async function viewerIn(element) {
  await element.scrollIntoViewIfNeeded();
  const frame = await (await element.locator("iframe").elementHandle())?.contentFrame();
  assert.ok(frame);
  await frame.waitForFunction(() => "viewer" in window || document.querySelector("[role=alert]"));
  return frame;
}

/**
 * Returns axe-core's serious and critical findings in a page or a frame, as text.
 * @param {Page | import("playwright-core").Frame} target
 */
export async function seriousFindings(target) {
  await target.evaluate(axe.source);
  /** @type {import("axe-core").Result[]} */
  const violations = await target.evaluate("axe.run({ iframes: false, preload: false, resultTypes: ['violations'] }).then((r) => r.violations)");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${target.url()}: ${id}: ${node.html.slice(0, 160)}: ${node.failureSummary}`));
}

/** Closes the browser, and fails if any page complained. */
export async function finish() {
  await browser.close();
  assert.deepEqual(complaints, []);
}

process.on("exit", (status) => status && complaints.length && console.error("The pages complained:", complaints));
