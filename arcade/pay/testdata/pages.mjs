// A visitor with a wallet finds the lobby, pays for a seat, plays, and sees the pool paid out.
import assert from "node:assert/strict";
import { expectComplaint, finish, given, seriousFindings, visitor } from "rung/browser";
import { createWalletClient, http } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { foundry } from "viem/chains";

const { url, rpc, key, screenshot } = /** @type {any} */ (given);
const account = privateKeyToAccount(key);
const client = createWalletClient({ account, chain: foundry, transport: http(rpc) });
const page = await visitor();
await page.exposeFunction("answer", (/** @type {any} */ { method, params }) => {
  if (method === "eth_requestAccounts") return [account.address];
  if (method === "wallet_switchEthereumChain") return null;
  if (method === "personal_sign") return account.signMessage({ message: { raw: params[0] } });
  if (method === "eth_signTypedData_v4") return account.signTypedData(JSON.parse(params[1]));
  if (method === "eth_sendTransaction") return client.sendTransaction({ to: params[0].to, data: params[0].data });
  return client.request({ method, params });
});
await page.addInitScript("window.ethereum = { request: (call) => window.answer(call) }");

await page.goto(url);
await page.getByRole("link", { name: "Last Stone" }).click();
await page.getByRole("button", { name: "Take seat 2" }).click();
await page.getByRole("button", { name: "Play", exact: true }).click();
await page.getByRole("button", { name: "Take 1" }).click();
await page.getByRole("button", { name: "Let the scorer play" }).click();
await page.getByRole("cell", { name: "9.75 USDC" }).waitFor();
assert.deepEqual(await seriousFindings(page), []);
if (screenshot) await page.screenshot({ path: screenshot, fullPage: true });
expectComplaint(/402/);
await finish();
