// A client of the Common Arcade protocol, v0alpha1, for browsers and Node. It has
// no dependencies. The manual is docs/arcade.md.

/**
 * @typedef {object} Seat
 * @property {string} id
 * @property {string} label
 * @property {"open" | "claimed" | "connected" | "disconnected"} status
 * @property {boolean} joinable
 * @property {string} [actorId]
 * @property {string} [controllerId]
 * @property {"human" | "agent"} [controllerKind]
 *
 * @typedef {object} Match
 * @property {string} id
 * @property {string} ownerId
 * @property {string} releaseId
 * @property {"turn-based" | "simultaneous" | "realtime" | "hybrid"} mode
 * @property {string} status
 * @property {number} stateSequence
 * @property {number} viewerCount
 * @property {any} [result]
 * @property {Seat[]} seats
 * @property {{spectating: string, allowedControllers: string[]}} lobby
 * @property {{currentRound: number, maximumRounds: number, restartPolicy: string, status: string, scores: Record<string, number>}} series
 *
 * @typedef {object} Observation
 * @property {string} seatId
 * @property {number} stateSequence
 * @property {any} visibleState
 * @property {any[]} legalActions
 * @property {any} [feedback]
 * @property {string} [deadlineAt]
 *
 * @typedef {{sequence: number, type: string, payload: any}} GameEvent
 * @typedef {{actionId: string, disposition: "accepted" | "rejected" | "duplicate", code?: string, detail?: string, stateSequence: number}} Result
 * @typedef {{controllerId: string, controllerKind?: "human" | "agent"}} Claim
 * @typedef {{baseline?: string, entry?: string}} Bot
 * @typedef {{metadata: {id: string, title: string, summary: string, tags: string[]}, spec: any}} Manifest
 * @typedef {{releaseId: string, configuration?: any, seed?: string, visibility?: string, lobby?: object, series?: object}} NewMatch
 *
 * @typedef {object} Updates What a session reports, by name.
 * @property {Observation} observation
 * @property {{match: Match, publicState: any}} snapshot
 * @property {Match} match
 * @property {GameEvent} event
 * @property {{code: string, detail: string}} error
 * @property {"connected" | "reconnecting" | "closed"} connection
 */

/** A refusal by the host. */
export class ArcadeError extends Error {
  /** @param {{code: string, detail: string, status?: number, retryable?: boolean}} problem */
  constructor({ code, detail, status = 0, retryable = false }) {
    super(detail);
    this.code = code;
    this.status = status;
    this.retryable = retryable;
  }
}

const randomId = () => Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** Builds a path, with each value as one segment. @param {TemplateStringsArray} parts @param {...(string | number)} values */
const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export class Arcade {
  #options;

  /**
   * @param {object} options
   * @param {string} options.baseUrl Such as "http://127.0.0.1:8080/arcade".
   * @param {string} [options.token] Not needed to watch, or on the host's own pages.
   * @param {typeof WebSocket} [options.WebSocket] For Node before 22, that of the package ws.
   */
  constructor(options) {
    this.#options = options;
  }

  /**
   * Calls any route.
   * @param {string} method @param {string} route @param {unknown} [body] @param {Record<string, string>} [headers]
   * @returns {Promise<any>}
   */
  async call(method, route, body, headers = {}) {
    const { baseUrl, token } = this.#options;
    const response = await fetch(baseUrl.replace(/\/$/, "") + route, {
      method,
      headers: { "Content-Type": "application/json", ...(token ? { Authorization: `Bearer ${token}` } : {}), ...headers },
      body: JSON.stringify(body),
    });
    const answer = await response.json().catch(() => null);
    if (response.ok && answer) return answer;
    throw new ArcadeError(answer?.code ? answer : { code: "SERVICE_UNAVAILABLE", detail: `The host answered ${response.status}.`, retryable: true });
  }

  /** @returns {Promise<Manifest[]>} */
  games = async () => (await this.call("GET", "/v1/games")).games;
  /** The newest first. @param {string} gameId @returns {Promise<{id: string, version: string}[]>} */
  releases = async (gameId) => (await this.call("GET", path`/v1/games/${gameId}/releases`)).releases;
  /** @param {string} releaseId @returns {Promise<Manifest>} */
  manifest = async (releaseId) => (await this.call("GET", path`/v1/releases/${releaseId}/manifest`)).manifest;
  /** @param {string} releaseId @returns {Promise<{name: string, bot: Bot}[]>} */
  opponents = async (releaseId) => (await this.call("GET", path`/v1/releases/${releaseId}/opponents`)).opponents;

  /** @returns {Promise<(Match & {gameTitle: string})[]>} */
  matches = async (mine = false) => (await this.call("GET", mine ? "/v1/matches?scope=mine" : "/v1/matches")).matches;
  /** @param {NewMatch} match @returns {Promise<Match>} */
  createMatch = (match, key = randomId()) => this.call("POST", "/v1/matches", match, { "Idempotency-Key": key });
  /** @param {NewMatch & Claim} request @returns {Promise<{match: Match, seatId: string}>} */
  matchmake = (request, key = randomId()) => this.call("POST", "/v1/matchmaking", request, { "Idempotency-Key": key });
  /** @param {string} id @returns {Promise<Match>} */
  match = (id) => this.call("GET", path`/v1/matches/${id}`);
  /** @param {string} id @returns {Promise<{seedChosen: boolean, reason?: string}>} */
  details = (id) => this.call("GET", path`/v1/matches/${id}/details`);
  /** @param {string} id @returns {Promise<Updates["snapshot"]>} */
  state = (id) => this.call("GET", path`/v1/matches/${id}/state`);
  /** @param {string} id @returns {Promise<Match>} */
  cancel = (id) => this.call("DELETE", path`/v1/matches/${id}`);
  /** @param {string} id @returns {Promise<Match>} */
  restart = (id) => this.call("POST", path`/v1/matches/${id}/restart`, {});
  /** @param {string} id @param {number} round */
  replay = (id, round = 1) => this.call("GET", path`/v1/matches/${id}/rounds/${round}/replay`);
  /** @param {string} id @param {number} round @returns {Promise<{valid: boolean, detail?: string}>} */
  verify = (id, round = 1) => this.call("GET", path`/v1/matches/${id}/rounds/${round}/verification`);

  /** @param {string} id @param {Claim} claim @returns {Promise<{match: Match, seatId: string}>} */
  join = (id, claim) => this.call("POST", path`/v1/matches/${id}/join`, claim);
  /** @param {string} id @param {string} seatId @param {Claim} claim @returns {Promise<Match>} */
  claim = (id, seatId, claim) => this.call("POST", path`/v1/matches/${id}/seats/${seatId}/claim`, claim);
  /** @param {string} id @param {string} seatId @param {string} expectedControllerId @returns {Promise<Match>} */
  release = (id, seatId, expectedControllerId) => this.call("POST", path`/v1/matches/${id}/seats/${seatId}/release`, { expectedControllerId });
  /** @param {string} id @param {string} seatId @param {string} expectedControllerId @param {Claim} to @returns {Promise<Match>} */
  handOff = (id, seatId, expectedControllerId, to) => this.call("POST", path`/v1/matches/${id}/seats/${seatId}/controller`, { expectedControllerId, ...to });
  /** @param {string} id @param {string} seatId @param {Bot} bot @returns {Promise<Match>} */
  seatBot = (id, seatId, bot) => this.call("POST", path`/v1/matches/${id}/seats/${seatId}/bot`, bot);

  /** @param {string} id @param {string} seatId */
  openReview = (id, seatId, waitForDecisionPoint = false) =>
    this.call("POST", path`/v1/matches/${id}/seats/${seatId}/strategy/requests`, { waitForDecisionPoint });
  /** @param {{matchId: string, seatId: string, requestId: string, controllerId: string}} review @param {object} update */
  updateStrategy = ({ matchId, seatId, requestId, controllerId }, update) =>
    this.call("PUT", path`/v1/matches/${matchId}/seats/${seatId}/strategy`, { requestId, controllerId, update });

  /**
   * Opens a session for a seat that the caller holds or, without one, a spectator's.
   * @param {string} id @param {{seatId: string, controllerId: string}} [seat]
   */
  connect(id, seat) {
    const ticket = () => this.call("POST", path`/v1/matches/${id}/sessions`, { mode: seat ? "control" : "spectate", ...seat });
    return new Session(id, ticket, this.#options.WebSocket ?? WebSocket);
  }
}

/** A connection to a match. It resumes, or takes a new ticket, whenever it is lost. */
export class Session {
  #matchId;
  #ticket;
  #Socket;
  /** @type {WebSocket | null} */
  #socket = null;
  #url = "";
  /** @type {{sessionId: string, resumeToken: string, lastSequence: number} | null} */
  #resume = null;
  /** @type {{seatId: string, controlLease: string} | null} */
  #grant = null;
  #sent = 0;
  #failures = 0;
  #closed = false;
  /** @type {Map<string, ((update: any) => void)[]>} */
  #listeners = new Map();
  /** @type {{resolve: (result: Result) => void, reject: (error: Error) => void}[]} Answers come in the order of the actions. */
  #awaited = [];
  /** @type {Observation | null} The latest. */
  observation = null;

  /** @param {string} matchId @param {() => Promise<{ticket: string, realtimeUrl: string}>} ticket @param {typeof WebSocket} Socket */
  constructor(matchId, ticket, Socket) {
    this.#matchId = matchId;
    this.#ticket = ticket;
    this.#Socket = Socket;
    void this.#open();
  }

  /** @template {keyof Updates} Name @param {Name} name @param {(update: Updates[Name]) => void} listener */
  on(name, listener) {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
    return this;
  }

  /** Answers the latest observation. @param {unknown} payload @returns {Promise<Result>} */
  submit(payload) {
    return new Promise((resolve, reject) => {
      if (!this.#grant || !this.observation) throw new ArcadeError({ code: "CONTROL_REVOKED", detail: "This session is not connected to a seat." });
      this.#send("action.submit", {
        actionId: `act_${randomId()}`, matchId: this.#matchId, ...this.#grant,
        clientSequence: this.#sent + 1, basedOnStateSequence: this.observation.stateSequence, payload,
      });
      this.#awaited.push({ resolve, reject });
    });
  }

  close() {
    this.#closed = true;
    if (this.#socket?.readyState === this.#Socket.OPEN) this.#send("session.close", {});
    else this.#socket?.close();
  }

  /** @template {keyof Updates} Name @param {Name} name @param {Updates[Name]} update */
  #emit(name, update) {
    if (!this.#closed || name === "connection") for (const listener of this.#listeners.get(name) ?? []) listener(update);
  }

  /** @param {string} type @param {unknown} payload */
  #send(type, payload) {
    this.#socket?.send(JSON.stringify({ v: "v0alpha1", type, match: this.#matchId, seq: ++this.#sent, sentAt: new Date().toISOString(), payload }));
  }

  async #open() {
    const resume = this.#resume;
    let ticket = "";
    try {
      if (!resume) ({ ticket, realtimeUrl: this.#url } = await this.#ticket());
    } catch (error) {
      if (error instanceof ArcadeError && !error.retryable) {
        this.#emit("error", { code: error.code, detail: error.message });
        this.#closed = true;
      }
      return this.#lost("");
    }
    if (this.#closed) return this.#lost("");
    const socket = (this.#socket = new this.#Socket(`${this.#url}?match=${encodeURIComponent(this.#matchId)}`));
    socket.onopen = () => this.#send(resume ? "resume" : "hello", resume ?? { ticket });
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onerror = () => {}; // A close follows.
    socket.onclose = ({ reason }) => this.#lost(reason);
  }

  /** @param {string} reason */
  #lost(reason) {
    this.#grant = null;
    const error = new ArcadeError({ code: "SERVICE_UNAVAILABLE", detail: "The connection was lost before the action was answered.", retryable: true });
    for (const { reject } of this.#awaited.splice(0)) reject(error);
    if (reason) this.#resume = null;
    this.#closed ||= reason === "control_revoked" || reason === "match-over";
    this.#emit("connection", this.#closed ? "closed" : "reconnecting");
    if (!this.#closed) setTimeout(() => this.#open(), Math.min(5000, 200 * 2 ** this.#failures++) * (1 + Math.random()));
  }

  /** @param {{type: string, session: string, seq: number, payload: any}} frame */
  #receive({ type, session, seq, payload }) {
    if (this.#resume) this.#resume.lastSequence = seq;
    switch (type) {
      case "welcome":
        this.#resume = { sessionId: session, resumeToken: payload.resumeToken, lastSequence: seq };
        this.#failures = 0;
        return this.#emit("connection", "connected");
      case "control.granted":
        this.#grant = { seatId: payload.seatId, controlLease: payload.controlLease };
        return;
      case "observation.full":
        this.observation = payload;
        return this.#emit("observation", payload);
      case "snapshot":
        return this.#emit("snapshot", payload);
      case "match.transition":
        return this.#emit("match", payload);
      case "event.batch":
        return payload.forEach((/** @type {GameEvent} */ event) => this.#emit("event", event));
      case "action.result":
        return this.#awaited.shift()?.resolve(payload);
      case "error":
        this.#awaited.shift()?.reject(new ArcadeError(payload));
        return this.#emit("error", payload);
    }
  }
}
