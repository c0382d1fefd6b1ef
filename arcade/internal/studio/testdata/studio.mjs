import assert from "node:assert/strict";
import { expectComplaint, finish, given, seriousFindings, visitor } from "rung/browser";

async function author() {
  const page = await visitor({ baseURL: given.base });
  await page.context().addCookies([{ name: "rung_session", value: given.token, url: given.base }]);
  return page;
}

const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Types over one line of the file on show. */
async function retype(page, line, text) {
  await page.locator(".cm-line").nth(line - 1).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.insertText(text);
}

async function save(page, revision) {
  await page.keyboard.press("Control+s");
  await page.getByText(`Revision ${revision} · saved`).waitFor();
}

async function look(page, name) {
  for (const [colorScheme, width] of [["dark", 360], ["light", 1280]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    await page.waitForFunction(() => !document.body.ariaBusy);
    assert.deepEqual(await seriousFindings(page), []);
    assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), `${name} is too wide`);
    if (given.screenshots) await page.screenshot({ path: `${given.screenshots}/studio/${name}-${width}.png`, fullPage: true });
  }
}

/** Seats the author against a bot, and plays to the end in the game's own page. */
async function playOut(page) {
  await page.waitForURL(/\/play\/mat_/);
  await page.locator("#seats li").first().waitFor();
  if ((await button(page, "Sit here").count()) === 2) await button(page, "Sit here").first().click();
  await page.getByText("· you").waitFor();
  await page.locator("#seats select").last().selectOption({ index: 1 });
  await page.frameLocator("#stage iframe").getByRole("button", { name: "Take 13" }).click();
  await page.getByRole("heading", { name: "ada wins" }).waitFor();
}

const page = await author();
await page.goto("/studio");
await button(page, "New game").click();
await page.frameLocator("#screen iframe").getByRole("button", { name: "Take 3" }).waitFor();
const project = page.url();

// A mistake is shown at its line, and mended.
await retype(page, 3, "const takes = (state) => [1, 13].filter((count) => count <= );");
await save(page, 2);
await page.getByRole("alert").getByText(/rules\.js:3/).waitFor();
assert.match(await page.locator(".cm-line:has(.cm-lintRange-error)").textContent(), /count <= \)/);
expectComplaint(/\/opening: .*422/);
await look(page, "error");
await retype(page, 3, "const takes = (state) => [1, 13].filter((count) => count <= state.stones);");
await retype(page, 8, "const extra = 0;");

// What is unsaved outlives the page.
await page.reload();
await page.getByText("unsaved changes").waitFor();
await page.waitForFunction(() => !document.body.ariaBusy);
expectComplaint(/\/opening: .*422/);
await save(page, 3);
await page.frameLocator("#screen iframe").getByRole("button", { name: "Take 13" }).waitFor();
await button(page, "Test").click();
await button(page, "Run the test").click();
await page.getByText("Both runs agree.", { exact: true }).waitFor();
await look(page, "test");

// Two editors save over each other. Changes apart are merged, and a clash keeps both sides.
const other = await author();
await other.goto(project);
await retype(other, 1, "// By the other editor.");
await save(other, 4);
await retype(page, 6, "// By the first.");
await save(page, 5);
assert.match(await page.locator(".cm-content").textContent(), /By the other editor\..*By the first\./);
await retype(other, 6, "// A clash.");
await other.keyboard.press("Control+s");
await other.getByRole("alert").getByText("rules.js:6: Someone else changed these lines too").waitFor();
assert.match(await other.locator(".cm-content").textContent(), /<<<<<<< yours.*A clash\.=======.*By the first\.>>>>>>> theirs/);
await other.close();
expectComplaint(/projects\/prj_\w+: .*409/);

await button(page, "History").click();
await button(page, "Restore revision 3").click();
await save(page, 6);
assert.doesNotMatch(await page.locator(".cm-content").textContent(), /By the first/);

await button(page, "Copilot").click();
await page.getByLabel("What should it make").fill("A racing game");
await button(page, "Ask").click();
await page.getByRole("alert").getByText(/endpoint/).waitFor();
expectComplaint(/\/copilot: .*50[13]/);

await button(page, "Playtest").click();
await playOut(page);

// Published under a title that holds markup, it is played from the catalog, and forked.
const title = "<b onclick=alert(1)>Sweep</b>";
let letThrough;
const held = new Promise((resolve) => (letThrough = resolve));
await page.route("**/studio-editor.js", (route) => held.then(() => route.continue()), { times: 1 });
await page.goto(project, { waitUntil: "commit" });
assert.ok(await button(page, "Publish").isDisabled(), "a button can be pressed before its script has arrived");
letThrough();
await button(page, "Publish").click();
await page.getByLabel("Title").fill(title);
await page.getByLabel("Licence").selectOption("cc-by-4.0");
await page.getByLabel("Others may fork it").check();
await page.locator("#picture").setInputFiles({ name: "shot.png", mimeType: "image/png", buffer: await page.screenshot() });
await page.locator("#thumbnail").waitFor();
await button(page, "Save and publish").click();
await page.getByText("Revision 7 is published.").waitFor();
await look(page, "publish");
await page.getByRole("link", { name: "Play it" }).click();
await page.getByRole("article", { name: title }).getByRole("button", { name: "New table" }).click();
await playOut(page);

await page.goto("/studio");
await look(page, "projects");
await page.getByRole("article", { name: title }).getByRole("button", { name: "Fork" }).click();
await page.getByText("Revision 1 · saved").waitFor();
assert.equal(await page.locator("h1").textContent(), title);
await finish();
