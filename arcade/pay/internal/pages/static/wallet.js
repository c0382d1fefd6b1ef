// The browser's wallet (EIP-1193), and the payment service's two kinds of signature.

/** @param {string} method @param {unknown[]} params @returns {Promise<any>} */
function ask(method, ...params) {
  const wallet = Reflect.get(window, "ethereum");
  if (!wallet) throw new Error("This browser has no wallet. Install one, or use any x402 client.");
  return wallet.request({ method, params });
}

/** @returns {Promise<string>} */
export const connect = async () => (await ask("eth_requestAccounts"))[0];

/** @param {number} id */
const useChain = (id) => ask("wallet_switchEthereumChain", { chainId: `0x${id.toString(16)}` });

/** @param {Uint8Array} bytes */
const hex = (bytes) => `0x${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;

/**
 * Calls the service: a GET, or with a body a POST. A 402 is an answer, not an error.
 * @param {string} path @param {unknown} [body] @param {Record<string, string>} [headers] @returns {Promise<any>}
 */
export async function call(path, body, headers) {
  const response = await fetch(path, body === undefined ? {} : { method: "POST", body: JSON.stringify(body), headers });
  const answer = await response.json();
  if (!response.ok && (response.status !== 402 || headers)) throw new Error(answer.error);
  return answer;
}

/** @param {string} address @param {string} matchId @param {string} operation @param {object} body */
export async function sign(address, matchId, operation, body = {}) {
  const { domain } = await call("/v1/economy/config");
  const expiresAt = Date.now() + 240_000;
  const text = JSON.stringify({ domain, matchId, operation, body, expiresAt });
  return { address, expiresAt, signature: await ask("personal_sign", hex(new TextEncoder().encode(text)), address) };
}

/** @param {string[]} pairs */
const fields = (...pairs) => pairs.map((pair) => ({ type: pair.split(" ")[0], name: pair.split(" ")[1] }));

/**
 * Takes a seat with one signature and no gas.
 * @param {string} from @param {any} table @param {number} seat
 */
export async function enter(from, table, seat) {
  if (table.entry.method === "signed-command") {
    return call(table.entry.path, { seat, auth: await sign(from, table.id, "entry", { seat }) });
  }
  const body = { seat, player: from };
  const accepted = (await call(table.entry.path, body)).accepts?.[0];
  if (!accepted) return; // The wallet holds the seat already.
  const { chainId } = table.deployment;
  await useChain(chainId);
  const validBefore = String(Math.floor(Date.now() / 1000) + 540); // People take longer than programs.
  const nonce = hex(crypto.getRandomValues(new Uint8Array(32)));
  const authorization = { from, to: accepted.payTo, value: accepted.amount, validAfter: "0", validBefore, nonce };
  const typed = {
    domain: { ...accepted.extra, chainId, verifyingContract: accepted.asset },
    types: {
      EIP712Domain: fields("string name", "string version", "uint256 chainId", "address verifyingContract"),
      TransferWithAuthorization: fields("address from", "address to", "uint256 value", "uint256 validAfter", "uint256 validBefore", "bytes32 nonce"),
    },
    primaryType: "TransferWithAuthorization",
    message: authorization,
  };
  const signature = await ask("eth_signTypedData_v4", from, JSON.stringify(typed));
  const payment = btoa(JSON.stringify({ x402Version: 2, accepted, payload: { signature, authorization } }));
  return call(table.entry.path, body, { "PAYMENT-SIGNATURE": payment });
}

/**
 * Sends transactions in order, each once the one before is mined.
 * @param {string} from @param {number} chainId @param {{to: string, data: string}[]} calls
 */
export async function transact(from, chainId, calls) {
  await useChain(chainId);
  for (const { to, data } of calls) {
    const hash = await ask("eth_sendTransaction", { from, to, data });
    let receipt;
    while (!(receipt = await ask("eth_getTransactionReceipt", hash))) await new Promise((wake) => setTimeout(wake, 500));
    if (receipt.status !== "0x1") throw new Error(`The transaction ${hash} failed.`);
  }
}
