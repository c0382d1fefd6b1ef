// A public contest, from its creation through the finals to podium and marks.

import assert from "node:assert/strict";
import { finish, given } from "rung/browser";
import { follow, furnish, makeSeason, mark, newcomer, password, picture, podium, press, reloadUntil, submit } from "./steps.mjs";

const contest = "Spring Cup";

const organiser = await makeSeason(contest, "contest");
await furnish(organiser);
await follow(organiser, "Boards");
await organiser.locator("[type=file]").setInputFiles({ name: "secret.json", mimeType: "application/json", buffer: Buffer.from(given.board, "base64") });
await organiser.getByLabel("Keep them secret until the finals").check();
await press(organiser, "Upload", "Uploaded.");
await picture(organiser, "boards");
await follow(organiser, "Settings");

for (const [handle, entry] of [["ada", "roamer"], ["bo", "straight"], ["cy", "swerver"]]) {
  const page = await newcomer();
  await page.goto("/signin");
  await follow(page, "Make an account");
  await page.getByLabel("Handle").fill(handle);
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
  await page.waitForURL("/me");
  await submit(page, entry, contest);
  await page.close();
}

const guest = await newcomer();
await guest.goto("/leaderboard");
await follow(guest, "terms and boards");
await guest.getByRole("link", { name: "duel-2p" }).waitFor();
assert.equal(await guest.getByRole("link", { name: "secret" }).count(), 0);
await follow(guest, "Leaderboard");

// The deadline is brought forward in the season's file, which takes seconds as well as minutes.
await organiser.reload();
const settings = organiser.locator("[name=settings]");
const soon = new Date(Date.now() + 8000).toISOString();
await settings.fill((await settings.inputValue()).replace(/^submissions_close_at = .*$/m, `submissions_close_at = ${soon}`));
await press(organiser, "Save", "Saved.");
await reloadUntil(organiser, organiser.locator("h1 .tag", { hasText: "settling" }));
await organiser.locator("[name=kind]").selectOption("finals");
await organiser.locator("[name=games]").fill("24");
await press(organiser, "Plan it", "is planned");

// The finals close the season by themselves, and were played on the secret board too.
const places = await podium(guest);
assert.equal(places.length, 3);
assert.equal(places[2], "straight");
await follow(guest, "terms and boards");
await follow(guest, "secret");
await guest.locator(".matches a").first().waitFor();

assert.deepEqual((await mark(organiser)).map(({ handle }) => handle).sort(), ["ada", "bo", "cy"]);
await finish();
