// The lobbies, or with ?match=ID one table: its seats, its game and its money.
import { call, connect, enter, sign, transact } from "./wallet.js";

const matchId = new URLSearchParams(location.search).get("match");
const path = `/v1/economy/matches/${encodeURIComponent(matchId ?? "")}`;
const live = `${location.origin.replace("http", "ws")}/v1/economy/live?matchId=${encodeURIComponent(matchId ?? "")}`;
const [content, problem, connector] = ["content", "problem", "connect"].map((id) => /** @type {HTMLElement} */ (document.getElementById(id)));

/** @type {{address: string, table: any, seen: any, offers: any[], socket?: WebSocket}} */
const state = { address: "", table: null, seen: null, offers: [] };

/** @param {string} tag @param {object} properties @param {(Node | string)[]} children */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {() => unknown} task */
async function attempt(task) {
  try {
    problem.textContent = "";
    await task();
  } catch (error) {
    problem.textContent = /** @type {Error} */ (error).message;
  }
}

/** @param {string} label @param {() => unknown} task */
function button(label, task) {
  const node = element("button", { type: "button" }, label);
  node.onclick = async () => {
    node.toggleAttribute("disabled", true);
    await attempt(task);
    node.toggleAttribute("disabled", false);
  };
  return node;
}

/** @param {string[]} headings @param {(Node | string)[][]} rows */
function grid(headings, rows) {
  const head = element("tr", {}, ...headings.map((text) => element("th", {}, text)));
  return element("table", {}, head, ...rows.map((row) => element("tr", {}, ...row.map((cell) => element("td", {}, cell)))));
}

/** @param {string} units */
const usdc = (units) => `${units.padStart(7, "0").replace(/(\d{6})$/, ".$1").replace(/\.?0+$/, "")} USDC`;
/** @param {number} seconds */
const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString();
/** @param {string} address */
const isMine = (address) => address.toLowerCase() === state.address.toLowerCase();
/** @param {string} text */
const heading = (text) => element("h2", {}, text);

async function showLobbies() {
  /** @type {{lobbies: any[]}} */
  const { lobbies } = await call("/v1/economy/lobbies");
  const rows = lobbies.map((l) => [element("a", { href: `?match=${l.id}` }, l.game), l.network, usdc(l.stakeUnits), `${l.openSeats}`, clock(l.fundingDeadline)]);
  const list = rows.length ? grid(["Game", "Network", "Stake", "Open seats", "Closes"], rows) : element("p", {}, "No table has an open seat.");
  content.replaceChildren(element("h1", {}, "Lobbies"), list);
}

const amount = /** @type {HTMLInputElement} */ (element("input", { type: "number", min: "0", step: "any", value: "1", onchange: () => attempt(refreshOffers) }));

async function refreshOffers() {
  if (state.address && matchId) {
    state.offers = (await call(`${path}/wallets/${state.address}?amount=${Math.round(Number(amount.value) * 1e6)}`)).offers;
  }
  if (state.table) showTable();
}

async function wallet() {
  if (!state.address) {
    connector.textContent = `${(state.address = await connect()).slice(0, 10)}…`;
    await refreshOffers();
  }
  return state.address;
}

/** @param {string} operation @param {object} [body] */
async function command(operation, body) {
  const auth = await sign(await wallet(), state.table.id, operation, body);
  return call(`${path}/${operation}`, body ? { body, auth } : auth);
}

/** @param {object} message */
const send = (message) => state.socket?.send(JSON.stringify(message));

function seats() {
  const { table } = state;
  const rows = /** @type {string[]} */ (table.recipients).map((holder, i) => {
    const take = button(`Take seat ${i + 1}`, async () => enter(await wallet(), table, i + 1));
    const vacant = table.stage === "funding" && table.entry ? take : "open";
    return [`${i + 1}`, table.funded[i] ? holder + (isMine(holder) ? " (you)" : "") : vacant, table.autoplay.includes(`${i}`) ? "autoplay" : "its player"];
  });
  const hosting = table.stage === "funding" && isMine(table.host) ? [button("Start", () => command("start")), button("Cancel", () => command("cancel"))] : [];
  return [heading("Seats"), grid(["Seat", "Wallet", "Played by"], rows), ...hosting];
}

function game() {
  const { table, seen } = state;
  if (table.result) return [heading("Result"), element("pre", {}, JSON.stringify(table.result))];
  if (table.runtimeError) return [element("p", {}, `${table.runtimeError}. Everyone is refunded at ${clock(table.settlementDeadline)}.`)];
  if (table.stage !== "playing" || !table.recipients.some(isMine)) return [];
  const autoplay = button("Let the scorer play", () => command("autoplay", { enabled: true, expiresAt: table.settlementDeadline * 1000 }));
  if (!seen) return [button("Play", async () => send({ type: "authenticate", token: (await command("realtime-session")).token })), autoplay];
  const moves = /** @type {any[]} */ (seen.legalActions).map((payload) =>
    button(payload?.label ?? JSON.stringify(payload), () => send({ type: "action", body: { actionId: crypto.randomUUID(), sequence: seen.stateSequence, payload } })));
  const due = seen.deadlineAt ? [element("p", {}, `Your time for the whole game runs out at ${clock(Date.parse(seen.deadlineAt) / 1000)}. Then the scorer plays for you.`)] : [];
  return [heading("Your view"), element("pre", {}, JSON.stringify(seen.visibleState)), ...due, ...moves, autoplay];
}

function money() {
  const { table, offers } = state;
  const paid = /** @type {any[]} */ (table.payments).map((p) => [["stake", "bounty", "bet"][p.kind], p.payer, usdc(p.amount)]);
  const owed = /** @type {any[]} */ (table.accounting?.allocations ?? []).map((a) => [a.role, a.recipient, usdc(a.amountUnits)]);
  const parts = [];
  if (paid.length) parts.push(heading("Paid in"), grid(["As", "By", "Amount"], paid));
  if (owed.length) parts.push(heading("Paid out"), grid(["As", "To", "Amount"], owed));
  if (table.accounting?.status === "refundable") parts.push(element("p", {}, "The pool is void. Everyone can claim back all that they paid."));
  if (offers.length) parts.push(heading("With your wallet"));
  if (offers.length && table.stage === "funding" && (table.economy.bounties || table.economy.spectatorBets)) {
    parts.push(element("p", {}, element("label", {}, "USDC for a bounty or a bet ", amount)));
  }
  const offer = (/** @type {any} */ o) => button(o.label, () => transact(state.address, table.deployment.chainId, o.calls).then(refreshOffers));
  return [...parts, ...offers.map(offer)];
}

function showTable() {
  const { table } = state;
  const terms = `${table.stage.replace("-", " ")} · ${usdc(table.economy.stakeUnits)} a seat on ${table.economy.network} · 2.5% fee`;
  const deadlines = `Entries close at ${clock(table.fundingDeadline)}. If it is not settled by ${clock(table.settlementDeadline)}, anyone can void it.`;
  content.replaceChildren(
    element("h1", {}, table.game), element("p", {}, terms), ...seats(), ...game(), ...money(),
    heading("What is trusted"), element("p", { className: "quiet" }, `${table.trust} ${deadlines}`), element("pre", {}, `rung-pay verify ${table.id} --server ${location.origin} --rpc URL`));
}

function follow() {
  state.seen = null;
  state.socket = new WebSocket(live);
  state.socket.onclose = ({ code, reason }) => (code === 1008 ? (problem.textContent = reason) : setTimeout(follow, 2000));
  state.socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "error") problem.textContent = message.message;
    if (message.type === "observation") state.seen = message.observation;
    if (!message.type) {
      const moved = message.transactions.length !== state.table?.transactions.length;
      state.table = message;
      if (moved) void attempt(refreshOffers);
    }
    showTable();
  };
}

connector.onclick = () => attempt(wallet);
if (matchId) follow();
else void attempt(showLobbies);
