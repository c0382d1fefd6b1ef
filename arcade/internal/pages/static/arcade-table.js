// The page of one live match: its seats, its session, and what they show.

import { Controls } from "./arcade-controls.js";
import { byId, make, redraw } from "./arcade-dom.js";
import { Arcade } from "./arcade-sdk.js";
import { cartridge, presentation } from "./arcade-stage.js";

/** @import { Bot, Match, Seat, Session } from "./arcade-sdk.js" */

/** @type {{match: Match, actor: string, handle: string, title: string, preview: string, viewer: string, head: any, opponents: {name: string, bot: Bot}[]}} */
const given = JSON.parse(byId("table").dataset.given ?? "");
const arcade = new Arcade({ baseUrl: "/arcade" });
const { id } = given.match;
const me = { controllerId: given.handle };

let match = given.match;
/** @type {Session | null} */
let session = null;
/** @type {string | undefined} The seat of the session; "" for a spectator's. */
let sessionSeat;
/** @type {any} */
let publicState = null;
let connection = "reconnecting";

/** @param {string} text */
const complain = (text) => Object.assign(byId("problem"), { textContent: text, hidden: !text });

const controls = new Controls(byId("controls"), submit, given.head);
const show = given.preview
  ? presentation(byId("stage"), given.preview, given.title, controls)
  : cartridge(byId("stage"), given.viewer, async () => (await arcade.state(id)).publicState);

/** @param {unknown} action */
function submit(action) {
  session?.submit(action).then(
    ({ disposition, code, detail }) => complain(disposition === "rejected" && code !== "MATCH_NOT_RUNNING" ? detail || String(code) : ""),
    (error) => complain(error.message),
  );
}

/** @param {Seat} seat */
const isMine = (seat) => given.actor !== "" && seat.actorId === given.actor;
/** @param {Seat} seat */
const isPlayedHere = (seat) => isMine(seat) && seat.controllerKind === "human";
const isOver = () => match.series.status === "complete";

/** Keeps one session: for the seat that this person is to play, or else to watch. */
function connect(seat = match.seats.find((s) => s.id === sessionSeat && isPlayedHere(s)) ?? match.seats.find(isPlayedHere)) {
  if ((seat?.id ?? "") === sessionSeat) return;
  session?.close();
  sessionSeat = seat?.id ?? "";
  session = null;
  if (!seat && match.lobby.spectating === "disabled") return;
  const opened = (session = arcade.connect(id, seat && { seatId: seat.id, controllerId: seat.controllerId ?? "" }));
  opened.on("snapshot", (snapshot) => (publicState = snapshot.publicState));
  opened.on("match", update);
  opened.on("error", ({ detail }) => complain(detail));
  opened.on("event", ({ type, payload }) => {
    byId("events").prepend(make("li", {}, make("code", {}, type), ` ${JSON.stringify(payload).slice(0, 120)}`));
    byId("events").children[50]?.remove();
  });
  opened.on("connection", (state) => {
    if (session !== opened) return;
    connection = state;
    if (state === "closed" && !isOver()) void act(() => arcade.match(id));
    drawStatus();
  });
}

/** @param {() => Promise<Match>} request */
const act = (request) => request().then((changed) => (complain(""), update(changed)), (error) => complain(error.message));

/** @param {string} text @param {() => unknown} onclick */
const button = (text, onclick, className = "small") => make("button", { type: "button", className, onclick }, text);

/** @param {Seat} seat */
function seatButtons(seat) {
  if (!given.actor || isOver() || (!seat.joinable && !isMine(seat))) return [];
  const controller = seat.controllerId ?? "";
  const buttons = [];
  if (seat.joinable) buttons.push(button("Sit here", () => act(() => arcade.claim(id, seat.id, me)), "small primary"));
  else if (!isPlayedHere(seat)) buttons.push(button("Take over", () => act(() => arcade.handOff(id, seat.id, controller, me))));
  else if (seat.id !== sessionSeat) buttons.push(button("Play this seat", () => connect(seat)));
  if (isMine(seat)) buttons.push(button("Leave", () => act(() => arcade.release(id, seat.id, controller))));
  if (match.lobby.allowedControllers.includes("agent")) {
    const menu = make("select", { ariaLabel: `A bot for ${seat.label}` }, make("option", {}, "Seat a bot…"));
    menu.append(...given.opponents.map(({ name }) => make("option", {}, name)));
    menu.onchange = () => menu.selectedIndex > 0 && act(() => arcade.seatBot(id, seat.id, given.opponents[menu.selectedIndex - 1].bot));
    buttons.push(menu);
  }
  return buttons;
}

/** @param {Seat} seat */
function seatItem(seat) {
  const wins = match.series.maximumRounds > 1 ? ` · ${match.series.scores[seat.id] ?? 0} won` : "";
  const status = make("span", { className: `tag ${{ connected: "good", disconnected: "bad", open: "", claimed: "" }[seat.status]}` }, seat.status);
  return make("li", { className: "stack tight" },
    make("div", { className: "spread" }, make("b", { className: "clip" }, seat.controllerId ?? "Open seat"), status),
    make("small", {}, seat.label + wins + (seat.id === sessionSeat ? " · you" : "")),
    make("div", { className: "row" }, ...seatButtons(seat)));
}

function matchButtons() {
  const { status, restartPolicy, currentRound } = match.series;
  const mayRestart = restartPolicy === "unanimous" ? match.seats.some(isMine) : match.ownerId === given.actor;
  const ended = match.status !== "lobby" && match.status !== "running";
  const verify = async () => {
    const { valid, detail } = await arcade.verify(id, currentRound).catch((error) => ({ valid: false, detail: error.message }));
    byId("verdict").textContent = valid ? "Played again from its seed, every hash agrees." : `It does not verify: ${detail}`;
  };
  return [
    status === "awaiting-restart" && mayRestart && button("Next round", () => act(() => arcade.restart(id)), "primary"),
    ended && make("a", { className: "button", href: `/arcade/v1/matches/${id}/replay`, download: `${id}.json` }, "Replay"),
    ended && button("Verify", verify, ""),
    !isOver() && match.ownerId === given.actor && button("Cancel match", () => confirm("End this match for everyone?") && act(() => arcade.cancel(id)), "danger"),
  ].filter((element) => element !== false);
}

function statusText() {
  const { observation } = session ?? {};
  const winner = match.seats.find((seat) => seat.id === match.result?.winnerSeatId);
  if (match.status === "completed") return winner ? `${winner.controllerId ?? winner.label} wins` : match.result?.outcome === "draw" ? "A draw" : "Finished";
  if (match.status !== "lobby" && match.status !== "running") return `The match ${match.status === "canceled" ? "was canceled" : match.status}`;
  if (session && connection !== "connected") return "Connecting…";
  if (match.status === "lobby") return "Waiting for players";
  return observation?.deadlineAt ? "Your move" : "In play";
}

function drawStatus() {
  const { currentRound, maximumRounds } = match.series;
  const deadline = session?.observation?.deadlineAt;
  redraw(byId("status"), statusText(), () => [statusText()]);
  byId("facts").textContent = [
    maximumRounds > 1 && `Round ${currentRound} of ${maximumRounds}`,
    deadline && `${Math.max(0, Math.round((Date.parse(deadline) - Date.now()) / 1000))} s left`,
    `${match.viewerCount} watching`,
  ].filter(Boolean).join(" · ");
}

/** @param {Match} changed */
function update(changed) {
  if (changed.status !== match.status && ["failed", "expired"].includes(changed.status)) {
    void arcade.details(id).then(({ reason = "" }) => complain(reason));
  }
  match = changed;
  byId("table").dataset.sequence = String(match.stateSequence);
  connect();
  const observation = session?.observation ?? undefined;
  const inputEnabled = Boolean(observation) && match.status === "running";
  show({ state: observation ? observation.visibleState : publicState, observation, match, inputEnabled });
  controls.show(inputEnabled ? (observation ?? null) : null);
  redraw(byId("seats"), [match.seats, match.series, sessionSeat], () => match.seats.map(seatItem));
  redraw(byId("actions"), [match.status, match.series], matchButtons);
  drawStatus();
}

update(match);
setInterval(drawStatus, 1000);
