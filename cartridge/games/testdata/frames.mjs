import assert from "node:assert/strict";
import { finish, given, visitor } from "rung/browser";

const page = await visitor();
await page.goto(`${given.base}/testdata/host.html`);

for (const [name, { hashes, sights }] of Object.entries(given.matches)) {
  const got = await page.evaluate(async ({ name, turns }) => {
    const { allFrames } = await import("/ants/bundle/viz/viz.js");
    const { Fog } = await import("/ants/viewer/fog.js");
    const frames = await allFrames(`/matches/${name}`, { anyEngine: true });

    const hashes = [];
    for (const frame of frames) {
      const text = JSON.stringify(Object.fromEntries(Object.entries(frame).sort(([a], [b]) => (a < b ? -1 : 1))));
      hashes.push(new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))));
    }
    const runs = (cells) => {
      const rle = [];
      for (const cell of cells) {
        if (cell === rle.at(-2)) rle[rle.length - 1]++;
        else rle.push(cell, 1);
      }
      return rle;
    };
    const fog = new Fog(frames[0]);
    fog.add(frames[0]);
    return JSON.stringify({
      hashes: hashes.map((hash) => Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("")),
      sights: Object.fromEntries(turns.map((turn) => [turn, frames[turn].score.map((_, seat) => runs(fog.sight(frames[turn], seat)))])),
    });
  }, { name, turns: Object.keys(sights) }).then(JSON.parse);

  assert.deepEqual(got.hashes, hashes, `${name}: frames`);
  assert.deepEqual(got.sights, sights, `${name}: the fog is not what the seats saw`);
}
await finish();
