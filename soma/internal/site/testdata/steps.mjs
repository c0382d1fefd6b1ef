// What people do in a course and in a contest, by clicking and typing alone.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { given, visitor } from "rung/browser";

/** @typedef {import("playwright-core").Page} Page */

export const password = "correct horse battery";

export const newcomer = () => visitor({ baseURL: given.base, reducedMotion: "reduce" });

/**
 * @param {Page} page
 * @param {string} name
 */
export const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

/**
 * Presses a form's button, and waits for the site to say something.
 * @param {Page} page
 * @param {string} name
 * @param {string | RegExp} answer
 */
export async function press(page, name, answer) {
  await page.getByRole("button", { name, exact: true }).click();
  const refusal = page.locator("form [role=alert]");
  await page.getByRole("main").getByText(answer).or(refusal).first().waitFor();
  assert.deepEqual(await refusal.allTextContents(), []);
}

/**
 * Reloads a page until it shows something.
 * @param {Page} page
 * @param {import("playwright-core").Locator} awaited
 */
export async function reloadUntil(page, awaited) {
  while (!(await awaited.isVisible())) {
    await page.waitForTimeout(1000);
    await page.reload();
  }
}

/**
 * Keeps a picture of a page at two widths, if the test asks for pictures.
 * @param {Page} page
 * @param {string} name
 */
export async function picture(page, name) {
  for (const width of given.screenshots ? [360, 1280] : []) {
    await page.setViewportSize({ width, height: 900 });
    await page.screenshot({ path: `${given.screenshots}/${width}-light/${name}.png`, fullPage: true });
  }
}

/**
 * Takes over the account that a link was made for.
 * @param {string} link
 */
export async function join(link) {
  const page = await newcomer();
  await page.goto(link);
  await choosePassword(page);
  return page;
}

/** @param {Page} page */
async function choosePassword(page) {
  await page.getByLabel("Choose a password").fill(password);
  await page.getByRole("button", { name: "Set it and sign in" }).click();
  await page.locator(".who a[href='/me']").waitFor();
}

/**
 * The operator signs in for the first time, and makes a season.
 * @param {string} name
 * @param {string} preset
 */
export async function makeSeason(name, preset) {
  const page = await newcomer();
  await page.goto("/");
  await follow(page, "Sign in");
  await page.getByText("I run this server").click();
  await page.getByLabel("Admin token").fill(given.token);
  await page.getByRole("button", { name: "Go on" }).click();
  await choosePassword(page);
  await follow(page, "Admin");
  await page.locator("[name=name]").fill(name);
  await page.locator("[name=preset]").selectOption(preset);
  await page.locator("[name=timezone]").fill("Europe/Oslo");
  await press(page, "Make the season", "The season is made");
  return page;
}

/**
 * Puts the game's own boards in play, as they are ticked, and one baseline.
 * @param {Page} page
 */
export async function furnish(page) {
  await follow(page, "Boards");
  await press(page, "Add these", "Added.");
  await page.locator("article .tag.good").nth(2).waitFor();
  await follow(page, "Baselines");
  for (const name of ["roamer", "surveyor", "swerver"]) await page.getByLabel(name).uncheck();
  await press(page, "Add these", "Added.");
  await page.getByRole("button", { name: "Take out of play" }).waitFor();
}

/**
 * Sends one of the given entries to the season that the form opens on, and follows it onto the ladder.
 * @param {Page} page
 * @param {string} name
 * @param {string} season
 */
export async function submit(page, name, season) {
  const { Model, Manifest, Program } = given.entries[name];
  const files = Program ? { "bot.wasm": Program } : { "model.onnx": Model, "manifest.json": Manifest };
  await follow(page, "Submit");
  await page.getByText(`to ${season}`).waitFor();
  await page.locator("[name=files]").setInputFiles(Object.entries(files).map(([name, bytes]) => ({ name, mimeType: "", buffer: Buffer.from(bytes, "base64") })));
  await page.locator("[name=model]").fill(name);
  await picture(page, "submit");
  await press(page, "Send it", "Received");
  await page.locator("h1 .tag", { hasText: "on the ladder" }).waitFor();
}

/**
 * Downloads a CSV file in which no value holds a comma.
 * @param {Page} page
 * @param {string} name
 * @returns {Promise<Record<string, string>[]>}
 */
export async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), follow(page, name)]);
  const [head, ...rows] = (await text(await file.createReadStream())).trim().split(/\r?\n/).map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(head.map((column, i) => [column, row[i]])));
}

/**
 * Runs a gauntlet, and returns its file of marks, which must agree with its page.
 * @param {Page} page
 */
export async function mark(page) {
  await follow(page, "Gauntlets");
  await page.getByLabel("Seeds").fill("2");
  await picture(page, "gauntlets");
  await press(page, "Start the gauntlet", "Gauntlet 1");
  const marks = await download(page, "Download the marks");
  const shown = await page.locator("tbody td b").allTextContents();
  assert.deepEqual(shown.map(Number), marks.map(({ points }) => Number(points)));
  await picture(page, "gauntlet");
  return marks;
}

/**
 * Waits on a leaderboard for the close, and returns the podium, which must agree with the table's file.
 * @param {Page} page
 */
export async function podium(page) {
  await reloadUntil(page, page.locator(".podium"));
  const places = await page.locator(".podium .name").allTextContents();
  const table = await download(page, "Download as CSV");
  assert.deepEqual(places, table.map(({ model }) => model).filter((name) => name !== "hugger"));
  await picture(page, "podium");
  return places;
}
