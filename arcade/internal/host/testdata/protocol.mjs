// Plays every kind of game to its end with the strict client, with a handoff and a resume in each.

import assert from "node:assert/strict";
import { createPublicKey, verify } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { Arcade } from "../../pages/static/arcade-sdk.js";
import { canonical, closed, Connection, digest, discover, shapes, WebSocket } from "./strict-client.mjs";

const host = await discover(process.argv[2]);
const { call } = host;
const isOver = (match) => ["completed", "canceled", "expired", "failed"].includes(match?.status);

assert.equal(
  digest(JSON.parse('{"b":1.0,"a":[-0,1e21,1e-7,"<é>"],"10":true,"2":null,"-1":0}')),
  "sha256:805be15efd2396ae0ac958034c1a972410b787267ba1cb0c73fcd045c6c34bb2",
);

const { keys } = await (await fetch(host.discovery.keys)).json();
const { games } = await call("", "GET", "/v1/games");
assert.ok(!games.some((game) => game.metadata.id === "gam_tictactoe1"));

async function releaseOf(gameId) {
  const manifest = closed(shapes.manifest, await call("", "GET", `/v1/games/${gameId}`));
  const { digest: claimed, ...metadata } = manifest.metadata;
  assert.equal(claimed, digest({ ...manifest, metadata }));
  const [release] = closed(shapes.release, (await call("", "GET", `/v1/games/${gameId}/releases`)).releases);
  const { signature } = await call("", "GET", `/v1/releases/${release.id}/manifest`);
  const key = createPublicKey({ key: keys.find(({ kid }) => kid === signature.keyId), format: "jwk" });
  assert.ok(verify(null, Buffer.from(canonical(manifest)), key, Buffer.from(signature.value, "base64url")));
  return release;
}

async function connect(actor, matchId, request) {
  const link = await new Connection(host, matchId, await call(actor, "POST", `/v1/matches/${matchId}/sessions`, request)).open();
  await link.until(() => link["match.transition"]);
  return link;
}

/** Plays up to that many actions, from whichever seat has one. */
async function play(links, count, realtime) {
  for (let moves = 0; moves < count && !isOver(links[0]["match.transition"]); ) {
    const link = (moves % 2 ? [...links].reverse() : links).find((l) => l["observation.full"].legalActions.length > 0);
    if (!link) {
      await sleep(5);
      continue;
    }
    const { legalActions } = link["observation.full"];
    const result = await link.submit(legalActions[moves++ % Math.min(2, legalActions.length)]);
    assert.ok(result.disposition === "accepted" || result.code === "MATCH_NOT_RUNNING", JSON.stringify(result));
    await Promise.all(links.map((l) => l.until(() => l["match.transition"].stateSequence >= result.stateSequence)));
    if (realtime) await sleep(100);
  }
}

async function playThrough(gameId, configuration) {
  const release = await releaseOf(gameId);
  const match = closed(shapes.match, await call("ann", "POST", "/v1/matches", { releaseId: release.id, configuration }));
  assert.equal(match.releaseDigest, release.digest);
  const M = `/v1/matches/${match.id}`;
  const realtime = match.mode === "realtime";
  const watcher = await connect("", match.id, { mode: "spectate" });
  const links = [];
  for (const [i, actor] of ["ann", "bob"].entries()) {
    closed(shapes.match, await call(actor, "POST", `${M}/seats/${match.seats[i].id}/claim`, { controllerId: actor }));
    links.push(await connect(actor, match.id, { mode: "control", seatId: match.seats[i].id, controllerId: actor }));
    assert.deepEqual(links[i].frames.slice(0, 3).map(({ type }) => type), ["welcome", "control.granted", "observation.full"]);
  }
  await links[0].until(() => links[0]["match.transition"].status === "running");
  await play(links, 2, realtime);

  // A ticket works once.
  assert.deepEqual(await (await new Connection(host, match.id, links[0].session).open()).closed, [1008, "handshake-failed"]);

  // Ann hands her seat to an agent, and her old lease dies.
  const old = links[0];
  const seatId = match.seats[0].id;
  await call("ann", "POST", `${M}/seats/${seatId}/controller`, { expectedControllerId: "ann", controllerId: "helper", controllerKind: "agent" });
  assert.deepEqual(await old.closed, [1008, "control_revoked"]);
  links[0] = await connect("ann", match.id, { mode: "control", seatId, controllerId: "helper" });
  assert.equal((await links[0].submit({}, { controlLease: old["control.granted"].controlLease })).code, "CONTROL_REVOKED");

  // Bob's connection drops, and he resumes under the same lease.
  const bob = links[1];
  const lease = bob["control.granted"].controlLease;
  bob.socket.terminate();
  await links[0].until(() => links[0]["match.transition"].seats[1].status === "disconnected");
  const from = bob.frames.length;
  await bob.open("resume", { sessionId: bob.session.sessionId, resumeToken: bob.welcome.resumeToken, lastSequence: bob.seq });
  await bob.until(() => bob.frames.length >= from + 5);
  assert.deepEqual(bob.frames.slice(from, from + 4).map(({ type }) => type), ["welcome", "control.granted", "resync.required", "observation.full"]);
  assert.deepEqual([bob.welcome.resumed, bob["control.granted"].controlLease], [true, lease]);

  await play(links, 2000, realtime);
  await watcher.until(() => isOver(watcher["match.transition"]));
  assert.equal(watcher["match.transition"].status, "completed");

  const replay = closed(shapes.replay, await call("", "GET", `${M}/replay`));
  for (const { state, stateHash } of replay.checkpoints) assert.equal(stateHash, digest(state));
  assert.equal(replay.finalStateHash, replay.checkpoints.at(-1).stateHash);
  assert.equal(replay.finalStateHash, links[0]["observation.full"].stateHash);
  assert.deepEqual(await call("", "GET", `${M}/rounds/1/verification`), { valid: true });
  const seen = watcher.frames.filter(({ type }) => type === "event.batch").flatMap(({ payload }) => payload);
  assert.deepEqual(seen, replay.events.filter(({ visibility }) => visibility === "public"));

  for (const link of [...links, watcher]) {
    link.send("session.close", {});
    assert.equal((await link.closed)[0], 1000);
    assert.deepEqual(link.goodbye, { reason: "client-request" });
  }
  console.log(gameId, replay.commands.length, "actions", JSON.stringify(watcher["match.transition"].result));
}

await playThrough("gam_example_boxes");
await playThrough("gam_example_bluff");
// Rally ends by itself. On a busy machine it may do so before the handoff, and then a longer one is played.
const playRally = (points) =>
  playThrough("gam_example_rally", { points }).catch((error) => (error.code === "MATCH_NOT_RUNNING" && points < 48 ? playRally(4 * points) : Promise.reject(error)));
await playRally(3);
await playThrough("gam_tictactoe1");
await playThrough("gam_cartridge_reversi");
await playThrough("gam_cartridge_ants", { maxTurns: 12 });

// The document's schema accepts an example, and the other published schemas compile.
const { document } = await call("", "GET", `/v1/studio/releases/${(await releaseOf("gam_example_rally")).id}`);
assert.ok(host.ajv.validate(await call("", "GET", "/v1/schemas/game-document"), document));
assert.ok(games.every(host.ajv.compile(await call("", "GET", "/v1/schemas/v0alpha1/game-manifest"))));
await assert.rejects(call("", "GET", "/v1/matches/mat_nothing00"), { status: 404, code: "NOT_FOUND" });

// Our own SDK, in Node: two agents find each other and play.
const boxes = await releaseOf("gam_example_boxes");
const endings = ["ann", "bob"].map(async (controllerId) => {
  const arcade = new Arcade({ baseUrl: host.discovery.issuer, token: `local:${controllerId}`, WebSocket });
  const { match, seatId } = await arcade.matchmake({ releaseId: boxes.id, controllerId, controllerKind: "agent" });
  const session = arcade.connect(match.id, { seatId, controllerId });
  return new Promise((resolve, reject) =>
    session.on("match", ({ status }) => {
      const [action] = session.observation.legalActions;
      if (status === "running" && action) session.submit(action).catch(reject);
      if (isOver({ status })) resolve(status);
    }),
  ).finally(() => session.close());
});
assert.deepEqual(await Promise.all(endings), ["completed", "completed"]);
process.exit(0); // A Rally that was given up still has its sockets.
