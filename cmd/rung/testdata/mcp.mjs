// With the official MCP client and tools alone: write a game, test it, publish it, and win it.

import assert from "node:assert/strict";
import { createRequire } from "node:module";

const require = createRequire(`${process.argv[2]}/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

async function writeAndWin(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  const attempt = (name, args) => client.callTool({ name: `arcade.${name}`, arguments: args });
  const call = async (name, key, args = {}) => {
    const result = await attempt(name, args);
    assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
    assert.deepEqual(result.structuredContent, { [key]: JSON.parse(result.content[0].text) });
    return result.structuredContent[key];
  };
  assert.ok((await client.listTools()).tools.length > 25);

  // With 13 stones the first to move can always win.
  const { example: document } = await call("authoring_guide", "guide");
  const rules = document.files.find((file) => file.path === "rules.js");
  const sound = rules.content.replace("13 + extra", "13");
  Object.assign(document, { title: "Thirteen" });
  rules.content = sound.replace("roster.map", "rooster.map");
  const { id: projectId } = await call("create_project", "project", { document });
  assert.match((await attempt("test_project", { projectId })).content[0].text, /rooster/);
  rules.content = sound;
  const { revision } = await call("update_project", "project", { projectId, revision: 1, document });
  assert.ok((await call("test_project", "run", { projectId })).deterministic);
  const release = await call("publish_project", "release", { projectId, revision });
  const gameId = release.manifest.metadata.id;
  assert.ok((await call("search_games", "games", { query: "thirteen" })).some((game) => game.metadata.id === gameId));
  assert.equal((await call("get_game", "game", { gameId })).releases[0].id, release.id);

  const { id: matchId, seats } = await call("create_match", "match", { releaseId: release.id });
  const { seatId } = await call("join_match", "session", { matchId, mode: "control", seatId: seats[0].id });
  await call("seat_bot", "match", { matchId, seatId: seats[1].id, baseline: "random" });
  for (let stones = 13; stones > 3; ) {
    const review = await call("open_strategy_review", "review", { matchId, seatId, waitForDecisionPoint: true });
    if (review.status !== "running") break;
    stones = review.observation.state.stones;
    // A script stands until the next review, so it must be right for every pile.
    const rules = [1, 2, 3, 5, 6, 7, 9, 10, 11, 13].map((value) => ({ when: [{ path: "stones", op: "eq", value }], actionId: `Take_${value % 4}`, weight: 50 }));
    const update = review.executableStrategy
      ? { decision: "keep", reason: "It is winning." }
      : { strategy: "Leave a multiple of four.", reason: "Nim.", executableStrategy: { actionWeights: {}, avoidActions: [], rules } };
    await call("update_strategy", "strategy", { matchId, seatId, requestId: review.requestId, controllerId: review.controllerId, update });
  }
  let match;
  for (let tries = 0; tries < 300 && match?.status !== "completed"; tries++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    match = await call("get_match", "match", { matchId });
  }
  assert.equal(match.result?.winnerSeatId, seatId);
  assert.equal((await call("get_replay", "replay", { matchId })).matchId, matchId);

  const { runId } = await call("create_test_run", "testRun", { releaseId: release.id });
  assert.equal((await call("get_test_run", "testRun", { runId })).status, "completed");
  assert.ok((await call("query_test_logs", "diagnostics", { runId })).records.length > 0);
  await client.close();
}

await writeAndWin(new StdioClientTransport({ command: "rung", args: ["mcp"], env: process.env }));
const requestInit = { headers: { Authorization: `Bearer ${process.env.RUNG_TOKEN}` } };
await writeAndWin(new StreamableHTTPClientTransport(new URL(`${process.env.RUNG_SERVER}/mcp`), { requestInit }));
