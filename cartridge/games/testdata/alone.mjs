import assert from "node:assert/strict";
import { finish, given, seriousFindings, viewerIn, visitor } from "rung/browser";

for (const address of given.pages) {
  const page = await visitor({ offline: address.startsWith("file:") });
  await page.goto(`${address}#turn=84&seat=1`);
  const frame = await viewerIn(page.locator("rung-viewer"));
  assert.equal(await page.title(), given.markup);
  assert.equal(await frame.locator(".tb-name").first().textContent(), given.markup);
  assert.equal(await frame.locator(".tb-counter").textContent(), "Turn 84 / 900");
  assert.equal(await frame.evaluate("origin"), "null");
  assert.deepEqual(await seriousFindings(frame), []);

  // The seed is above 2^63, so the last frame is right only if no float ever held it.
  const last = await frame.evaluate("viewer.loaded.then(() => new Promise((shown) => { viewer.on('turn', shown); viewer.seek(900); }))");
  assert.deepEqual(last, given.last);

  await frame.getByRole("button", { name: "Copy a link" }).click();
  await page.waitForURL(/#turn=900&seat=1$/);
  await page.close();
}
await finish();
