// A competitor makes the usual mistakes, on a network that fails. It prints the match page's verify command.

import assert from "node:assert/strict";
import { utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expectComplaint, finish, given, viewerIn, visitor } from "rung/browser";

const page = await visitor({ baseURL: given.base });
await page.goto("/signin?next=/submit");
await page.getByLabel("Handle").fill("ada");
await page.getByLabel("Password", { exact: true }).fill(given.password);
await page.keyboard.press("Enter");
await page.waitForURL("/submit");

let saves = 0;
/**
 * Saves a file as an editor would, each time with a later date.
 * @param {string} name
 * @param {string} base64
 */
async function save(name, base64) {
  const path = join(given.folder, name);
  await writeFile(path, Buffer.from(base64, "base64"));
  await utimes(path, ++saves * 1000, saves * 1000);
}
/** @param {string[]} names */
const choose = (...names) => page.locator("[name=files]").setInputFiles(names.map((name) => join(given.folder, name)));
const send = () => page.getByRole("button", { name: "Send it" }).click();
/**
 * A verdict that comes at once is shown in the form, and a slow one on the version's page.
 * @param {RegExp} pattern
 */
async function refused(pattern) {
  await page.locator(".notice.bad", { hasText: pattern }).waitFor();
  if (page.url().endsWith("/submit")) return expectComplaint(/\/submit: .*422/);
  await page.goto("/submit");
  await page.locator("[name=model]").fill("rider");
  await choose("model.onnx", "manifest.json");
}

// The two files are chosen one after the other, and are for another game.
await page.locator("[name=model]").fill("rider");
await save("model.onnx", given.wrong.Model);
await save("manifest.json", given.wrong.Manifest);
await choose("model.onnx");
await choose("manifest.json");
assert.equal(await page.locator(".drop output span").count(), 2);
await send();
await refused(/for another game.*Light Cycles/);

// They are replaced on disk, and the manifest has a stray comma.
await save("model.onnx", given.right.Model);
await save("manifest.json", btoa("{\n,}"));
await send();
await page.getByRole("alert").getByText("Changed since you chose it: model.onnx, manifest.json").waitFor();
await choose("model.onnx", "manifest.json");
await send();
await refused(/MANIFEST_INVALID.*manifest.json:2:1/);

// Only the mended file needs choosing again.
await save("manifest.json", given.right.Manifest);
await choose("manifest.json");
await send();
await page.locator("h1 .tag", { hasText: "on the ladder" }).waitFor();

// A program forfeits its trial. A file chosen by mistake is taken off the form.
await page.goto("/submit");
await page.locator("[name=model]").fill("quitter");
await save("bot.wasm", given.quitter);
await choose("model.onnx", "bot.wasm");
await page.getByRole("button", { name: "Remove model.onnx" }).click();
await send();
const last = Number((await page.getByText("last strike was on turn").textContent()).match(/turn (\d+)/)[1]);

// The first request for each thing that the viewer needs fails, and it comes up all the same.
const needed = /\/viewer\/frame|viz\.js|\/replay|\/frames/;
const failed = new Set();
await page.route(needed, (route) => {
  const [kind] = route.request().url().match(needed);
  if (failed.has(kind)) return route.continue();
  failed.add(kind);
  return route.abort();
});
await page.getByRole("link", { name: "Watch it" }).click();
await page.frameLocator("rung-viewer iframe").getByRole("slider").waitFor();
const viewer = await viewerIn(page.locator("rung-viewer"));
await viewer.evaluate("viewer.loaded");
assert.equal(failed.size, 4);
expectComplaint(/ERR_FAILED/);

// A strike's link brings the viewer into sight, at the turn that the version's page gave, and holds it.
await page.setViewportSize({ width: 390, height: 600 });
for (const turn of [last, 2, 2]) {
  await viewer.evaluate("viewer.seek(0), viewer.play()");
  await page.getByRole("link", { name: `Watch turn ${turn}` }).click();
  await viewer.waitForFunction((turn) => window.viewer.turn === turn && !window.viewer.playing, turn);
  await viewer.locator(".tb-caption", { hasText: "takes a strike" }).waitFor({ state: "attached" });
  await page.waitForFunction(() => document.querySelector("rung-viewer").getBoundingClientRect().top > -100);
}
await page.reload();
const reloaded = await viewerIn(page.locator("rung-viewer"));
await reloaded.evaluate("viewer.loaded");
assert.deepEqual(await reloaded.evaluate("[viewer.turn, viewer.playing]"), [2, false]);

for (const name of ["Replay", "Engine"]) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name, exact: true }).click()]);
  await download.saveAs(join(given.downloads, download.suggestedFilename()));
}
console.log(await page.locator(".copy pre").textContent());
await finish();
