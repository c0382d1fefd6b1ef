import assert from "node:assert/strict";
import { expectComplaint, finish, given, viewerIn, visitor } from "rung/browser";

const options = { baseURL: given.base };
const password = "correct horse battery";

/** Drops files, given in base64 by name, as a hand would. */
async function drop(page, files) {
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([Uint8Array.fromBase64(text)], name));
    return transfer;
  }, files);
  await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
  await page.locator(".drop output", { hasText: Object.keys(files)[0] }).waitFor();
}

// The operator makes a password of the admin token.
const admin = await visitor(options);
await admin.goto("/signin");
await admin.getByText("I run this server").click();
await admin.getByLabel("Admin token").fill(given.token);
await admin.getByRole("button", { name: "Go on" }).click();
await admin.getByLabel("Choose a password").fill(password);
await admin.keyboard.press("Enter");
await admin.getByRole("link", { name: "Test" }).click();
await admin.getByRole("link", { name: "Boards" }).click();

// A bad board is refused, in the engine's words; a good one is drawn and put in play.
const name = `${given.markup}.json`;
const upload = async (board) => {
  await drop(admin, { [name]: btoa(JSON.stringify(board)) });
  await admin.getByRole("button", { name: "Upload" }).click();
};
await upload({ ...given.board, id: "pond", water: [1, 1, 0, given.board.rows * given.board.cols - 1] });
const why = await admin.locator(".notice.bad").first().textContent();
assert.match(why, /MAP_NOT_SYMMETRIC.*water/);
// A verdict that comes at once is shown in the form, and a slow one on the board's card.
if (why.includes(name)) expectComplaint(/\/boards: .*422/);
await upload({ ...given.board, id: "pond" });
const drawn = await viewerIn(admin.locator("rung-viewer"));
assert.equal(await drawn.locator(".tb-stage canvas").count(), 1);
await admin.getByRole("button", { name: "Put in play" }).click();
await admin.getByText("pond is in play.").waitFor();
await admin.close();

// A visitor leaves the leaderboard open, and never reloads it.
const guest = await visitor(options);
await guest.goto("/leaderboard");
await guest.evaluate("window.loadedOnce = true");

// A competitor signs up, forgets the manifest, adds it, and follows the entry onto the ladder.
const ada = await visitor(options);
await ada.goto("/");
await ada.getByRole("link", { name: "Submit an entry" }).click();
await ada.getByRole("main").getByRole("link", { name: "Sign in" }).click();
await ada.getByRole("link", { name: "Make an account" }).click();
await ada.getByLabel("Handle").fill("ada");
await ada.getByLabel("Password").fill(password);
await ada.keyboard.press("Enter");
await ada.waitForURL("/submit");
const entry = `first ${given.markup}`;
await ada.locator("[name=model]").fill(entry);
await drop(ada, { "model.onnx": given.entry["model.onnx"] });
await ada.getByRole("button", { name: "Send it" }).click();
await ada.getByRole("alert").getByText("has no manifest.json").waitFor();
expectComplaint(/\/submit: .*422/);
await drop(ada, { "manifest.json": given.entry["manifest.json"] });
await ada.getByRole("button", { name: "Send it" }).click();
await ada.locator("h1 .tag", { hasText: "on the ladder" }).waitFor();
assert.equal(await ada.locator(".steps .done").count(), 4);

// She watches a match of hers, which plays by itself.
await ada.locator(".matches a").first().click();
await ada.waitForURL(/\/matches\//);
const playing = await viewerIn(ada.locator("rung-viewer"));
await playing.waitForFunction(() => window.viewer.turn > 3);
await playing.evaluate("viewer.loaded");
assert.ok((await playing.locator(".tb-name").allTextContents()).includes(entry));

// The viewer has no way to her session.
assert.deepEqual(await playing.evaluate(async () => {
  const attempts = [() => document.cookie, () => parent.document.title, () => localStorage.length, () => fetch("/v1/me", { credentials: "include" })];
  return (await Promise.allSettled(attempts.map(async (attempt) => attempt()))).map(({ status }) => status);
}), ["rejected", "rejected", "rejected", "rejected"]);
const match = ada.url();
await ada.close();
expectComplaint(/\/v1\/me/);

await guest.locator("#table").getByText(entry).waitFor();
assert.ok(await guest.evaluate("window.loadedOnce"));

// The visitor scrubs the same match, which costs the server no decoding.
const decodes = async () => {
  const metrics = await (await fetch(`${given.base}/metrics`, { headers: { Authorization: `Bearer ${given.token}` } })).text();
  return Number(metrics.match(/^rung_frame_decodes_total (\d+)$/m)[1]);
};
const before = await decodes();
assert.ok(before > 0);
await guest.goto(`${match}#turn=0`);
const scrubbed = await viewerIn(guest.locator("rung-viewer"));
await scrubbed.evaluate("viewer.loaded");
const { x, y, width } = await scrubbed.getByRole("slider").boundingBox();
await guest.mouse.move(x + 8, y + 20);
await guest.mouse.down();
await guest.mouse.move(x + width / 2, y + 20, { steps: 5 });
await guest.mouse.up();
const [turn, last] = await scrubbed.evaluate("[viewer.turn, viewer.range[1]]");
assert.ok(Math.abs(turn - last / 2) <= 1, `turn ${turn} of ${last}`);
await scrubbed.getByText(`Turn ${turn} / ${last}`).waitFor();
assert.equal(await decodes(), before);

// The theme is kept, and reaches the viewer.
await guest.getByRole("button", { name: "Switch between light and dark" }).click();
await scrubbed.locator(".tb-viz[data-theme=dark]").waitFor();
await guest.goto("/status");
assert.equal(await guest.locator("html").getAttribute("data-theme"), "dark");
await finish();
