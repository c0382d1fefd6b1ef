import assert from "node:assert/strict";
import { expectComplaint, finish, given, seriousFindings, viewerIn, visitor } from "rung/browser";

const AUDITED = [["light", 1280], ["dark", 360]];
const LOOKS = given.screenshots ? [...AUDITED, ["dark", 1280]] : AUDITED;
const page = await visitor({ baseURL: given.base, reducedMotion: "reduce" });
let faults = 0;

for (const { Path: path, Token: token } of given.visits) {
  await page.context().addCookies([{ name: "rung_session", value: token, url: given.base }]);
  await page.goto(path);
  const findings = [];
  const frames = [];
  for (const element of await page.locator("rung-viewer").all()) frames.push(await viewerIn(element));
  for (const frame of frames) findings.push(...(await frame.locator("[role=alert]:not(:empty)").allTextContents()));
  for (const frame of [page, ...frames]) assert.equal(await frame.locator("img[src=x]").count(), 0, path);

  for (const look of LOOKS) {
    const [colorScheme, width] = look;
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    for (const frame of frames.slice(0, 1)) await frame.locator(`.tb-viz[data-theme=${colorScheme}]`).waitFor();
    for (const frame of AUDITED.includes(look) ? [page, ...frames.slice(0, 1)] : []) findings.push(...(await seriousFindings(frame)));
    if (await page.evaluate("document.documentElement.scrollWidth > innerWidth")) findings.push(`${path} is wider than ${width} pixels`);
    if (given.screenshots) {
      const name = new URL(page.url()).pathname.replace(/[0-9a-f-]{36}/, "id").replaceAll("/", "_");
      await page.evaluate("scrollTo(0, 0)");
      await page.screenshot({ path: `${given.screenshots}/${width}-${colorScheme}/${name}.png`, fullPage: true });
    }
  }
  for (const finding of findings) console.error(++faults, finding);
}
assert.equal(faults, 0);
expectComplaint(/\/nothing: .*404/);
await finish();
