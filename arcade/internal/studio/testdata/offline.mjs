import assert from "node:assert/strict";
import { expectComplaint, finish, given, seriousFindings, visitor } from "rung/browser";

async function author() {
  const page = await visitor({ baseURL: given.base });
  await page.context().addCookies([{ name: "rung_session", value: given.token, url: given.base }]);
  return page;
}

const rules = (page) => page.getByRole("textbox", { name: "src/rules.js" });

async function save(page, revision) {
  await page.keyboard.press("Control+s");
  await page.getByText(`Revision ${revision} · saved`).waitFor();
}

const page = await author();
await page.goto("/studio");
await page.getByRole("button", { name: "New game" }).click();
await page.getByText(/This is a plain text area.*could not be fetched.*rung fetch --from DIR/).waitFor();
const starter = await rules(page).inputValue();

// The cursor goes to a mistake, and selects nothing that the next key would erase.
await rules(page).fill(`// One\nconst = 2;\n${starter}`);
await save(page, 2);
await page.getByRole("alert").getByText(/rules\.js:2/).waitFor();
assert.deepEqual(await rules(page).evaluate((area) => [area.selectionStart, area.selectionEnd]), [7, 7]);
assert.equal(await rules(page).evaluate((area) => area.scrollTop), 0);
assert.deepEqual(await seriousFindings(page), []);
if (given.screenshots) await page.screenshot({ path: `${given.screenshots}/studio/offline.png`, fullPage: true });

// A file keeps its undo history while another is on show.
await page.keyboard.type("x");
for (const name of ["view.js", "rules.js"]) await page.getByRole("button", { name }).click();
await rules(page).press("Control+z");
await page.getByText("Revision 2 · saved").waitFor();

// Where two editors change one file, neither's text is lost.
const other = await author();
await other.goto(page.url());
await rules(other).fill(`// By the other.\n${starter}`);
await save(other, 3);
await rules(page).fill(`// By the first.\n${starter}`);
await page.keyboard.press("Control+s");
await page.getByRole("alert").getByText("Someone else changed these lines too").waitFor();
assert.match(await rules(page).inputValue(), /^<<<<<<< yours\n\/\/ By the first\..*=======\n\/\/ By the other\./s);

for (const provoked of [/studio-editor\.js: .*503/, /\/opening: .*422/, /projects\/prj_\w+: .*409/]) expectComplaint(provoked);
await finish();
