// Pays for each request with the reference x402 client, and prints the answers.
import { json } from "node:stream/consumers";
import { ExactEvmScheme } from "@x402/evm/exact/client";
import { wrapFetchWithPayment, x402Client } from "@x402/fetch";
import { privateKeyToAccount } from "viem/accounts";

const { asset, requests } = /** @type {any} */ (await json(process.stdin));
const network = "eip155:31337";
const answers = [];
for (const { key, url, body } of requests) {
  const client = new x402Client().register(network, new ExactEvmScheme(privateKeyToAccount(key)));
  client.setSpendControls({ allowedAssets: [{ network, asset, maxAmountPerPayment: "5000000" }] });
  const response = await wrapFetchWithPayment(fetch, client)(url, { method: "POST", body: JSON.stringify(body) });
  answers.push(response.status);
}
console.log(JSON.stringify(answers));
