// A private course, from its creation to marks and podium.

import assert from "node:assert/strict";
import { expectComplaint, finish } from "rung/browser";
import { follow, furnish, join, makeSeason, mark, newcomer, picture, podium, press, reloadUntil, submit } from "./steps.mjs";

const course = "Høst 2099";

// The operator hands the course to a teacher.
const operator = await makeSeason(course, "course");
await follow(operator, "Admin");
await follow(operator, "Users");
await operator.locator("[name=handle]:visible").fill("teacher");
await press(operator, "Make their link", "Give teacher this link");
const teacher = await join(await operator.locator(".copy pre").textContent());
await follow(operator, "Seasons");
await follow(operator, course);
await follow(operator, "People");
await operator.getByLabel("Handles of those with accounts").fill("teacher");
await operator.locator("[name=as]").selectOption("admin");
await press(operator, "Add", "Added.");
await operator.close();

await teacher.reload();
await follow(teacher, "Admin");
await follow(teacher, course);
await furnish(teacher);

// The class list is as a learning platform exports it. Bo and Cy are a team, and Di sends nothing.
const list = "\uFEFFGame AI\r\n\r\nName;Login;Student ID;Team;Room\r\nAda;ada;s1;;A\r\nBo;bo;s2;Équipe;A\r\nCy;cy;s3;Équipe;B\r\nDi;di;s4;;B\r\n";
await follow(teacher, "People");
await teacher.locator("[name=roster]").setInputFiles({ name: "class.csv", mimeType: "text/csv", buffer: Buffer.from(list) });
// Checking the list leaves it chosen.
await press(teacher, "Only check it", "Nothing has changed");
await press(teacher, "Invite them", "Give each person their link");
const links = Object.fromEntries((await teacher.locator(".copy pre").textContent()).split("\n").map((line) => line.split("\t")));

const bo = await join(links.bo);
await submit(bo, "straight", course);
await bo.close();
const ada = await join(links.ada);
await submit(ada, "roamer", course);
await follow(ada, "ada");
await ada.getByRole("heading", { name: "Your seasons" }).waitFor();
await picture(ada, "me");
await ada.getByRole("main").getByRole("link", { name: "Leaderboard" }).click();
await ada.waitForURL(/leaderboard/);
await reloadUntil(ada, ada.locator("#table").getByText("straight"));

const outsider = await newcomer();
assert.equal((await outsider.goto(ada.url())).status(), 404);
expectComplaint(/leaderboard.*404/);
await outsider.close();

const marks = await mark(teacher);
assert.deepEqual(marks.map((row) => [row.participant_id, row.model]).sort(), [["s1", "roamer"], ["s2", "straight"], ["s3", "straight"], ["s4", ""]]);
const points = Object.fromEntries(marks.map((row) => [row.handle, Number(row.points)]));
assert.deepEqual([points.cy, points.di], [points.bo, 0]);

await follow(teacher, "Settings");
await press(teacher, "Close the season", "The season is closing");
assert.deepEqual(await podium(ada), ["roamer", "straight"]);

for (const tab of ["Remedies", "Audit log"]) {
  await follow(teacher, tab);
  await teacher.locator(".tabs [aria-current]", { hasText: tab }).waitFor();
  await picture(teacher, tab);
}
// On a phone the log still has its detail.
await teacher.setViewportSize({ width: 360, height: 700 });
await teacher.locator("article", { hasText: "gauntlet.start" }).getByText("duel-2p").waitFor();
await finish();
