import assert from "node:assert/strict";
import { expectComplaint, finish, given, seriousFindings, visitor } from "rung/browser";
import { follow, picture } from "./steps.mjs";

async function signedIn(options) {
  const page = await visitor({ baseURL: given.base, reducedMotion: "reduce", ...options });
  await page.goto("/signin?next=/submit");
  await page.getByLabel("Handle").fill("ada");
  await page.locator("[name=password]").fill(given.password);
  await page.keyboard.press("Enter");
  await page.waitForURL("/submit");
  return page;
}

/** The paths that the form would send. */
const toSend = (page) => page.evaluate(() => new FormData(document.querySelector("form[enctype]")).getAll("files").map(({ name }) => name).sort());

// Without scripts, a refusal comes back in the form.
const plain = await signedIn({ javaScriptEnabled: false });
assert.equal(await plain.getByText("Choose a folder").isVisible(), false);
await plain.locator("[name=files]").setInputFiles(`${given.dir}/main.cpp`);
await plain.locator("[name=model]").fill("typed");
await plain.getByRole("button", { name: "Send it" }).click();
await plain.getByRole("alert").getByText("rung pack").waitFor();
expectComplaint(/\/submit: .*422/);
assert.equal(await plain.locator("[name=model]").inputValue(), "typed");
await picture(plain, "submit-plain");
await plain.close();

// A folder is chosen by keyboard, and its litter stays on the machine.
const ada = await signedIn();
const chooser = ada.waitForEvent("filechooser"); // The browser needs a moment to start listening.
await ada.locator("[name=files]").focus();
await ada.keyboard.press("Tab");
await ada.keyboard.press("Enter");
await (await chooser).setFiles(`${given.dir}/my-bot`);
await ada.getByText("Left out: .env, .git/, admin.token, env/, lib/__pycache__/, replays/").waitFor();
assert.deepEqual(await toSend(ada), ["bot.py", "lib/moves.py"]);
assert.equal(await ada.locator("[name=model]").inputValue(), "my-bot");
await ada.locator("[name=files]").dispatchEvent("cancel");
await ada.getByRole("button", { name: "Remove lib/" }).click();
assert.deepEqual(await toSend(ada), ["bot.py"]);

// An archive takes the place of what was there. Its traceback keeps its lines, in the form or on the version's page.
await ada.locator("[name=files]").setInputFiles(`${given.dir}/broken.zip`);
await ada.getByRole("button", { name: "Remove broken.zip" }).waitFor();
assert.deepEqual(await toSend(ada), ["broken.zip"]);
assert.equal(await ada.locator("[name=model]").inputValue(), "broken");
await ada.locator("[name=model]").fill("mine");
await ada.getByRole("button", { name: "Remove broken.zip" }).click();
await ada.locator("[name=files]").setInputFiles(`${given.dir}/broken.zip`);
await ada.getByRole("button", { name: "Remove broken.zip" }).waitFor();
assert.equal(await ada.locator("[name=model]").inputValue(), "mine");
await ada.getByRole("button", { name: "Send it" }).click();
const refusal = ada.locator(".notice.bad", { hasText: "PROGRAM_FAILED" });
await refusal.waitFor({ timeout: 300_000 });
assert.match(await refusal.innerText(), /line 2, in act\n {4}return view\["nothing"\]\n +[~^]+\n/);
await picture(ada, "traceback");
if (ada.url().endsWith("/submit")) expectComplaint(/\/submit: .*422/);

// The folder is dropped, as from a desktop, and is the entry that the command would read.
await follow(ada, "Submit");
const { x, y } = await ada.locator(".drop b").boundingBox();
const desktop = await ada.context().newCDPSession(ada);
for (const type of ["dragEnter", "dragOver", "drop"]) {
  await desktop.send("Input.dispatchDragEvent", { type, x, y, data: { items: [], files: [`${given.dir}/my-bot`], dragOperationsMask: 1 } });
}
await ada.getByRole("button", { name: "Remove lib/" }).waitFor();
assert.deepEqual(await toSend(ada), ["bot.py", "lib/moves.py"]);
await ada.locator("[name=model]").fill("mine");
assert.deepEqual(await seriousFindings(ada), []);
await picture(ada, "submit-folder");
await ada.getByRole("button", { name: "Send it" }).click();
await ada.locator("h1 .tag", { hasText: "on the ladder" }).waitFor({ timeout: 300_000 });
await ada.getByTitle(given.filesHash).waitFor();
await picture(ada, "version");
const wide = ada.viewportSize();
await ada.setViewportSize({ width: 320, height: 800 });
assert.deepEqual(await ada.locator(".facts dd").evaluateAll((all) => all.filter((dd) => dd.scrollWidth > dd.clientWidth).map((dd) => dd.textContent)), []);
await ada.setViewportSize(wide);

await follow(ada, "Read the log of its trial");
assert.match(await ada.locator("pre").innerText(), /Traceback.*\n {2}File/);
await picture(ada, "log");
await ada.goBack();
await follow(ada, "lib/moves.py");
assert.equal(await ada.locator(".source li").last().innerText(), "    return ['-']");
assert.deepEqual(await seriousFindings(ada), []);
await picture(ada, "source");
await follow(ada, "Leaderboard");
await follow(ada, "terms and boards");
await ada.getByText("What a turn buys").waitFor();
await picture(ada, "season");
await finish();
