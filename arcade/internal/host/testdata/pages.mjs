// Two people play a realtime match while a third watches; then one plays a cartridge against its baseline.

import assert from "node:assert/strict";
import { finish, given, seriousFindings, visitor } from "rung/browser";

const shoot = (page, name) => given.screenshots && page.screenshot({ path: `${given.screenshots}/${name}.png` });

async function signedIn(handle) {
  const page = await visitor();
  await page.goto(`${given.url}/signin?next=/play`);
  await page.getByLabel("Handle").fill(handle);
  await page.getByRole("textbox", { name: "Password" }).fill(given.password);
  await page.getByRole("button", { name: "Sign in", exact: true }).first().click();
  await page.waitForURL("**/play");
  return page;
}
const status = (page, text) => page.locator("#status", { hasText: text }).waitFor();
const newTable = async (page, title) => {
  await page.goto(`${given.url}/play`);
  await page.getByRole("article", { name: title }).getByRole("button", { name: "New table" }).click();
  await status(page, "Waiting for players");
};
const stateOf = async (page) => (await (await fetch(`${given.url}/arcade/v1/matches/${page.url().split("/").pop()}/state`)).json());
async function eventually(condition) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await new Promise((resolve) => setTimeout(resolve, 20))) assert.ok(Date.now() < deadline, String(condition));
}

const [ann, bob, watcher] = [await signedIn("ann"), await signedIn("bob"), await visitor()];
const created = await ann.request.post(`${given.url}/arcade/v1/matches`, {
  headers: { "Idempotency-Key": "a long rally" },
  data: { releaseId: given.rally, visibility: "public", configuration: { points: 999 } },
});
await ann.goto(`${given.url}/play/${(await created.json()).id}`);
await ann.getByRole("button", { name: "Sit here" }).first().click();
await watcher.goto(ann.url());
await status(watcher, "Waiting for players");
await bob.reload();
assert.deepEqual([...(await seriousFindings(bob)), ...(await seriousFindings(ann))], []);
await shoot(bob, "lobbies");
await bob.getByRole("link", { name: "Join" }).click();
await bob.getByRole("button", { name: "Sit here" }).click();
await Promise.all([status(ann, "In play"), status(bob, "In play")]);

// Ann holds a key in the game's own frame, and Bob one of the generic buttons.
const intents = async () => (await stateOf(ann)).publicState.paddles.map(({ intent }) => intent).join();
await ann.frameLocator("#stage iframe").getByText("You are gold").click();
await ann.keyboard.down("ArrowUp");
await bob.getByRole("button", { name: "Down" }).hover();
await bob.mouse.down();
await eventually(async () => (await intents()) === "-1,1");
await ann.keyboard.up("ArrowUp");
await bob.mouse.up();
await eventually(async () => (await intents()) === "0,0");
await shoot(ann, "rally");

await eventually(async () => (await stateOf(ann)).publicState.scores.some(Boolean));
await ann.getByRole("button", { name: "Cancel match" }).click();
await Promise.all([ann, bob, watcher].map((page) => status(page, "was canceled")));
const { scores } = (await stateOf(ann)).publicState;
await watcher.frameLocator("#stage iframe").getByText(`${scores[0]} – ${scores[1]}`).waitFor();
assert.equal(await watcher.locator("#controls button").count(), 0);
assert.equal(await watcher.frames()[1].evaluate(() => origin), "null");
await watcher.getByRole("button", { name: "Verify" }).click();
await watcher.getByText("every hash agrees").waitFor();
await Promise.all([bob.close(), watcher.close()]);

await newTable(ann, "Reversi");
await ann.getByLabel("A bot for Player · Seat 2").selectOption(given.baseline);
for (let moves = 0; ; moves++) {
  await status(ann, /Your move|wins|draw/);
  if ((await ann.locator("#status").textContent()) !== "Your move") break;
  if (moves === 6) {
    await ann.locator("rung-viewer").last().frameLocator("iframe").locator("canvas").first().waitFor();
    await shoot(ann, "reversi");
  }
  const before = (await stateOf(ann)).match.stateSequence;
  await ann.locator("#controls button").first().click();
  await eventually(async () => (await stateOf(ann)).match.stateSequence > before);
  await eventually(async () => {
    const { match } = await stateOf(ann);
    return (await ann.locator("#table").getAttribute("data-sequence")) === String(match.stateSequence);
  });
}
const { match } = await stateOf(ann);
assert.deepEqual([match.status, match.seats[1].controllerId], ["completed", `bot:${given.baseline}`]);

// A click in a game's own frame is a move.
await newTable(ann, "Boxes");
await ann.getByLabel("A bot for Player · Seat 2").selectOption("random");
await ann.frameLocator("#stage iframe").getByRole("button", { name: "Line 1", exact: true }).click();
await eventually(async () => (await stateOf(ann)).publicState.cells[1] === 0);
await shoot(ann, "boxes");

// Two who look for an opponent find each other.
const rival = await signedIn("bob");
for (const page of [ann, rival]) {
  await page.goto(`${given.url}/play`);
  await page.getByRole("article", { name: "Boxes" }).getByRole("button", { name: "Find an opponent" }).click();
  await page.waitForURL("**/play/*");
}
assert.equal(rival.url(), ann.url());
await finish();
