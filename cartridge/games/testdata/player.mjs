import assert from "node:assert/strict";
import { finish, given, seriousFindings, visitor } from "rung/browser";

const page = await visitor();
await page.goto(`${given.base}/testdata/host.html`);
await page.evaluate(async ({ digest }) => {
  window.viz = await import("/ants/bundle/viz/viz.js");
  window.match = async (name) => ({ ...(await (await fetch(`/matches/${name}.json`)).json()), engine_digest: digest });
  window.tick = () => new Promise(requestAnimationFrame);
  window.open = async (replay, options, module = window.viz) => {
    document.querySelector("#column").replaceChildren();
    window.viewer?.destroy();
    window.viewer = await module.mount("#column", replay, options);
  };
}, given);
const run = (body) => page.evaluate(`(async () => { ${body} })()`);
const text = (selector) => page.locator(selector).first().textContent();
const ownStyle = () => page.locator("#own").evaluate((button) => [...getComputedStyle(button)].map((name) => getComputedStyle(button).getPropertyValue(name)));
const styleBefore = await ownStyle();

// The first frame shows while every later one is withheld.
assert.deepEqual(await run(`
  const replay = await match("basic-xlarge-8p");
  const frames = await viz.allFrames(replay);
  const gate = Promise.withResolvers();
  const shown = [];
  await open(replay, {
    onTurn: (frame) => shown.push(frame.turn),
    frames: async (from, to) => (to > 0 && await gate.promise, JSON.stringify({ frames: frames.slice(from, to + 1) })),
  });
  viewer.seek(700);
  await tick();
  const early = [[...shown], document.querySelector(".tb-caption").textContent];
  gate.resolve();
  await viewer.loaded;
  await tick();
  return [early, shown];`), [[[0], "Decoding…"], [0, 700]]);

// A seek among loaded turns is drawn by the display's next frame.
assert.deepEqual(await run(`
  let shown;
  viewer.on("turn", (frame) => (shown = frame.turn));
  const seen = [];
  for (const turn of [1000, 1, 512, 999, 0]) {
    viewer.seek(turn);
    await tick();
    seen.push(shown);
  }
  return seen;`), [1000, 1, 512, 999, 0]);

// The host's styles and width are its own.
assert.deepEqual(await ownStyle(), styleBefore);
assert.deepEqual(await run(`
  const selectors = (rules) => [...rules].flatMap((rule) => rule.selectorText?.split(/,(?![^(]*\\))/) ?? selectors(rule.cssRules));
  return selectors(document.adoptedStyleSheets[0].cssRules).filter((selector) => !selector.trim().startsWith(".tb-viz"));`), []);
const markup = `<img src=x onerror=alert(1)>${"w".repeat(300)}`;
await run(`
  document.body.style.setProperty("--tb-surface", "rgb(250, 240, 230)");
  const strikes = [{ turn: 9, cause: "over_budget", message: "<b>too much</b>" }];
  const replay = { ...(await match("basic-small-3p")), seats: [{ seat: 1, label: "beta", strike_causes: strikes, forfeited: true }] };
  await open(replay, { labels: [{ seat: 0, name: ${JSON.stringify(markup)} }], from: 5, to: 400, height: 500, chrome: "always" });
  await viewer.loaded;`);
assert.deepEqual(await page.locator(".tb-viz").evaluate((root) => [root.offsetWidth, root.offsetHeight, getComputedStyle(root).backgroundColor]),
  [700, 500, "rgb(250, 240, 230)"]);
assert.equal(await text(".tb-name"), markup);
assert.deepEqual(await seriousFindings(page), []);

// Keys, within a narrowed timeline.
await page.locator(".tb-viz").focus();
for (const [key, turn] of [["ArrowLeft", 5], ["ArrowRight", 6], ["Shift+ArrowRight", 16], ["End", 400], ["Home", 5], ["]", 9]]) {
  await page.keyboard.press(key);
  assert.equal(await run("await tick(); return viewer.turn"), turn, key);
}
assert.equal(await text(".tb-caption"), "beta takes a strike and forfeits: over budget (<b>too much</b>)");
await run(`
  const replay = await match("basic-tiny-2p");
  await open({ ...replay, seats: [{ seat: replay.engine_ranks.indexOf(1), forfeited: true }, { seat: replay.engine_ranks.indexOf(2), label: "rival" }] }, { turn: 148 });`);
assert.match(await text(".tb-caption"), /rival wins: lone survivor/);
await run(`await open({ ...(await match("basic-tiny-2p")), seats: [0, 1].map((seat) => ({ seat, forfeited: true, forfeit_move: 5 })) }, { turn: 148 });`);
assert.match(await text(".tb-caption"), /A draw/);
await run(`await open(await match("basic-small-3p"), { turn: 10 }); await viewer.loaded`);
await page.locator(".tb-viz").focus();
const pictures = new Set();
for (const key of ["0", "+", "d", "2"]) {
  await page.keyboard.press(key);
  pictures.add(await run(`await tick(); return document.querySelector(".tb-stage canvas").toDataURL()`));
}
assert.equal(pictures.size, 4, "zoom, pan and a seat's view each change the picture");
await page.keyboard.press(" ");
await page.waitForFunction("viewer.turn > 12");
await run("viewer.destroy()");
assert.equal(await page.locator(".tb-viz").count(), 0);

// What would draw a match that never happened is refused, or said.
const refusal = (replay, options) => run(`await open(${replay}, ${options}).catch(() => {}); return document.querySelector("[role=alert]").textContent`);
const foreign = `"/matches/idle-food.json"`;
assert.match(await refusal(foreign, "{}"), /built for engine [0-9a-f]{12}, and the match was recorded by 0{12}/);
assert.match(await refusal(foreign, `{ component: "/ants/bundle/tb-ants.wasm" }`), /cannot be shown.*did not record this match/);
assert.match(await refusal(foreign, "{ anyEngine: true }"), /^Engine .* may never have happened/);
assert.match(await refusal(`await match("food-rotations-big-seed")`, "{}"), /seed is too large/);
assert.match(await refusal(`{ map: { rows: 3 } }`, "{}"), /BAD_REPLAY: MAP_BAD_SHAPE/);
await run(`await open({ ...(await match("idle-food")), scores: [9, 9] }); await viewer.loaded`);
assert.match(await text(".tb-warning"), /do not lead to the recorded result/);

// A board, or one stored frame, needs no replay.
assert.deepEqual(await run(`
  const replay = await match("basic-tiny-2p");
  await open(null, { tier: "tile", frame: await viz.frameAt(replay, 40) });
  const ants = document.querySelector(".tb-detail").textContent;
  await open(null, { tier: "thumb", board: replay.map });
  return [ants, document.querySelectorAll(".tb-viz canvas").length];`), ["ants 16", 1]);

// The generic viewer reads out any game's frames.
await page.evaluate((source) => import(URL.createObjectURL(new Blob([source], { type: "text/javascript" }))).then((module) => void (window.generic = module)), given.generic);
await run(`await open(await match("basic-tiny-2p"), { game: "ants", component: "/ants/bundle/tb-ants.wasm", turn: 40 }, generic)`);
assert.equal(await page.locator("dt:text('food') + dd").textContent(), "[[7, 15]]");
assert.deepEqual(await seriousFindings(page), []);
await finish();
