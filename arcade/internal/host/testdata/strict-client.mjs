// A client written from the protocol alone, with none of our SDK. It refuses any
// key that the protocol does not list, and holds every answer and frame to the
// schemas that the host publishes.

import assert from "node:assert/strict";
import { createHash, randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createRequire } from "node:module";

const require = createRequire(new URL("../../../../.tools/node/", import.meta.url));
export const WebSocket = require("ws");
const Ajv = require("ajv/dist/2020");
const addFormats = require("ajv-formats");

// Closed shapes: "key" is required, "key?" optional, and a nested shape describes an object or each item of a list.
const event = "id matchId sequence turn? tick? type visibility audienceId? at payload";
const result = "actionId disposition code? detail? acceptedForTick? acceptedForTurn? stateSequence eventSequence";
const match = [
  "id ownerId? releaseId releaseDigest mode status ownershipEpoch stateSequence eventSequence createdAt updatedAt visibility? viewerCount? result? lobby? series? seats",
  {
    lobby: "joinPolicy allowedControllers invitedActorIds spectating",
    series: "currentRound maximumRounds restartPolicy status scores restartVotes",
    seats: "id role status team? label? joinable? actorId? controllerId? controllerKind?",
  },
];
export const shapes = {
  match,
  discovery: "protocol issuer catalog openapi asyncapi keys profiles transports auth regions mcp? a2a?",
  problem: "type title status detail code requestId retryable traceId? retryAfterSeconds? violations? resourceVersion?",
  release: "id gameId version digest status profiles",
  manifest: ["apiVersion kind metadata spec", {
    metadata: "id namespace slug version digest title summary thumbnail? publisher tags",
    spec: ["mode profiles extensions seats clock schemas runtime presentation policy", {
      schemas: "config publicState observation action event result",
      clock: "simulationHz? networkHz? turnTimeoutMs? maxDurationSeconds",
    }],
  }],
  replay: ["id matchId releaseId releaseDigest runtimeVersion seed profile configuration roster commands timeline? events checkpoints finalStateHash createdAt", {
    roster: "seatId role team?",
    commands: ["sequence action result", { result, action: "actionId matchId seatId clientSequence basedOnStateSequence targetTick? targetTurn? payload policyExecutionId? trace?" }],
    events: event,
    checkpoints: "stateSequence eventSequence state stateHash",
  }],
  envelope: "v type session match seq tick? sentAt trace? payload",
  welcome: "protocol profile compression heartbeatSeconds maxPayloadBytes retainedMessages resumeWindowSeconds resumeToken resumed",
  "control.granted": "seatId controlLease ownershipEpoch",
  "observation.full": "matchId seatId stateSequence eventSequence schemaVersion turn? tick? visibleState legalActions feedback? deadlineAt? events stateHash",
  snapshot: ["match publicState events actionResult?", { match, events: event }],
  "event.batch": event,
  "match.transition": match,
  "action.result": result,
  error: "code detail retryable",
};

export function closed(shape, value) {
  if (Array.isArray(value)) return value.map((item) => closed(shape, item));
  const [keys, nested = {}] = typeof shape === "string" ? [shape] : shape;
  const listed = keys.split(" ");
  for (const key of listed) if (!key.endsWith("?")) assert.ok(key in value, `${key} is missing from ${JSON.stringify(value)}`);
  for (const [key, member] of Object.entries(value)) {
    assert.ok(listed.includes(key) || listed.includes(`${key}?`), `unknown key ${key}`);
    assert.ok(member !== null || ["payload", "publicState", "visibleState", "state"].includes(key), `${key} is null`);
    if (/^(at|\w+At)$/.test(key)) assert.match(member, /^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
    if (/^(match|seat|action|release|game)Id$/.test(key)) assert.match(member, /^[a-z]{3}_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$/);
    if (nested[key]) closed(nested[key], member);
  }
  return value;
}

const sorted = (value) =>
  Array.isArray(value) ? value.map(sorted)
  : value && typeof value === "object" ? Object.fromEntries(Object.keys(value).sort().map((key) => [key, sorted(value[key])]))
  : value;
export const canonical = (value) => JSON.stringify(sorted(value));
export const digest = (value) => `sha256:${createHash("sha256").update(canonical(value)).digest("hex")}`;

/** Finds a host from its origin, and compiles the schemas that it publishes. */
export async function discover(origin) {
  const get = async (url) => (await fetch(url)).json();
  const discovery = closed(shapes.discovery, await get(`${origin}/.well-known/arcade.json`));
  const [openapi, asyncapi] = [await get(discovery.openapi), await get(discovery.asyncapi)];
  const ajv = addFormats(new Ajv({ strict: false }));
  ajv.addSchema(openapi, "openapi").addSchema(asyncapi, "asyncapi");
  const conform = (pointer, value) => {
    const validate = ajv.getSchema(pointer);
    assert.ok(validate, `no schema at ${pointer}`);
    assert.ok(validate(value), `${pointer}: ${ajv.errorsText(validate.errors)}: ${JSON.stringify(value).slice(0, 400)}`);
  };
  const conformFrame = (frame) => conform(`asyncapi#/channels/realtime/messages/${frame.type}/payload`, frame);

  async function call(actor, method, path, body, headers = {}) {
    const response = await fetch(discovery.issuer + path, {
      method, body: JSON.stringify(body),
      headers: { ...(actor ? { Authorization: `Bearer local:${actor}` } : {}), "Idempotency-Key": randomUUID(), ...headers },
    });
    const answer = await response.json();
    if (!response.ok) throw Object.assign(new Error(`${method} ${path}: ${answer.detail}`), closed(shapes.problem, answer));
    const route = Object.keys(openapi.paths).find((template) => new RegExp(`^${template.replace(/\{\w+\}/g, "[^/]+")}$`).test(path.split("?")[0]));
    conform(`openapi#/paths/${encodeURIComponent(route.replaceAll("/", "~1"))}/${method.toLowerCase()}/responses/${response.status}/content/application~1json/schema`, answer);
    return answer;
  }
  return { discovery, call, conformFrame, ajv };
}

/** One session, across its connections. */
export class Connection extends EventEmitter {
  frames = [];
  seq = 0;
  sent = 0;

  constructor(host, matchId, session) {
    super();
    Object.assign(this, { host, matchId, session });
  }

  async open(type = "hello", payload = { ticket: this.session.ticket }) {
    this.socket = new WebSocket(`${this.session.realtimeUrl}?match=${this.matchId}`);
    this.closed = once(this.socket, "close").then(([code, reason]) => [code, String(reason)]);
    this.socket.on("message", (text) => this.#receive(JSON.parse(text)));
    await once(this.socket, "open");
    this.send(type, payload);
    return this;
  }

  send(type, payload) {
    const frame = { v: "v0alpha1", type, match: this.matchId, seq: ++this.sent, sentAt: new Date().toISOString(), payload };
    this.host.conformFrame(frame);
    this.socket.send(JSON.stringify(frame));
  }

  #receive(frame) {
    closed(shapes.envelope, frame);
    if (shapes[frame.type]) closed(shapes[frame.type], frame.payload);
    this.host.conformFrame(frame);
    assert.deepEqual([frame.session, frame.match], [this.session.sessionId, this.matchId]);
    assert.ok(frame.type === "welcome" ? frame.seq > this.seq : frame.seq === this.seq + 1, `seq ${frame.seq} follows ${this.seq}`);
    this.seq = frame.seq;
    this.frames.push(frame);
    this[frame.type] = frame.payload;
    if (!["error", "goodbye"].includes(frame.type) && this.socket.readyState === WebSocket.OPEN) this.send("ack", { sequence: frame.seq });
    this.emit("frame", frame);
  }

  async until(condition) {
    while (!condition()) await once(this, "frame", { signal: AbortSignal.timeout(120_000) });
  }

  /** Sends an action, and returns the frame that answers it. */
  async submit(payload, overrides = {}) {
    const from = this.frames.length;
    const { seatId, controlLease } = this["control.granted"];
    this.send("action.submit", {
      actionId: `act_${randomUUID()}`, matchId: this.matchId, seatId, controlLease, clientSequence: this.sent,
      basedOnStateSequence: this["observation.full"].stateSequence, payload, ...overrides,
    });
    const answer = () => this.frames.slice(from).find(({ type }) => type === "action.result" || type === "error");
    await this.until(answer);
    return answer().payload;
  }
}
