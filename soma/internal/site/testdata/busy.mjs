import assert from "node:assert/strict";
import { expectComplaint, finish, given, visitor } from "rung/browser";

// The first upload is told to wait. The form says so, and sends it again by itself.
const ada = await visitor({ baseURL: given.base });
await ada.context().addCookies([{ name: given.cookie, value: given.token, url: given.base }]);
await ada.goto("/submit");
const busy = { error: "busy", detail: "too many of your uploads are under way" };
await ada.route("/submit", (route) => route.fulfill({ status: 429, headers: { "Retry-After": "1" }, json: busy }), { times: 1 });
await ada.locator("[name=model]").fill("patient");
await ada.locator("input[type=file]").first().setInputFiles({ name: "bot.wasm", mimeType: "application/wasm", buffer: Buffer.from(given.program, "base64") });
const told = ada.getByRole("status").getByText(busy.detail).textContent();
await ada.getByRole("button", { name: "Send it" }).click();
assert.match(await told, /sent again/);
await ada.waitForURL(/\/versions\//);
expectComplaint(/\/submit: .*429/);
await finish();
