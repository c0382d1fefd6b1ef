import { finish, given, viewerIn, visitor } from "rung/browser";

const RUNS = 3;
const SECONDS = 2;

/**
 * Runs in the viewer's frame, and returns the frames a second that the browser shows.
 * @param {{speed: number, seat: number | null, seconds: number}} setting A speed of 0 is the idle page.
 */
async function rate({ speed, seat, seconds }) {
  const { viewer } = /** @type {any} */ (window);
  viewer.seek(850); // The most ants are alive near the end.
  viewer.setSpeed(speed);
  if (seat !== null) viewer.pickSeat(seat);
  if (speed) viewer.play();
  const start = await new Promise(requestAnimationFrame);
  let [now, frames] = [start, 0];
  for (; now - start < seconds * 1000; frames++) now = await new Promise(requestAnimationFrame);
  viewer.pause();
  if (seat !== null) viewer.pickSeat(seat);
  return (1000 * frames) / (now - start);
}

/** Runs in the viewer's frame, and returns the median milliseconds that drawing a far turn takes, pixels included. */
async function seekCost() {
  const { viewer } = /** @type {any} */ (window);
  const ctx = /** @type {any} */ (document.querySelector(".tb-stage canvas")).getContext("2d");
  const costs = [];
  for (let i = 1; i <= 41; i++) {
    let start = 0;
    requestAnimationFrame(() => (start = performance.now()));
    viewer.seek((i * 389) % 1000);
    await new Promise(requestAnimationFrame);
    ctx.getImageData(0, 0, 1, 1);
    costs.push(performance.now() - start);
  }
  return costs.sort((a, b) => a - b)[20];
}

/** @type {Record<string, number[]>} */
const figures = {};
/** @type {(name: string, value: number) => void} */
const note = (name, value) => void (figures[name] ??= []).push(value);

for (let run = 0; run < RUNS; run++) {
  const page = await visitor();
  const start = performance.now();
  await page.goto(`${given}#turn=0`);
  const frame = await viewerIn(page.locator("rung-viewer"));
  note("first frame, ms from navigation", performance.now() - start);
  await frame.evaluate("viewer.loaded");
  note("all 1,001 frames, ms from navigation", performance.now() - start);
  note("idle page, frames a second", await frame.evaluate(rate, { speed: 0, seat: null, seconds: SECONDS }));
  note("playing at 1x", await frame.evaluate(rate, { speed: 1, seat: null, seconds: SECONDS }));
  note("playing at 8x", await frame.evaluate(rate, { speed: 8, seat: null, seconds: SECONDS }));
  note("playing at 8x with a seat's fog", await frame.evaluate(rate, { speed: 8, seat: 7, seconds: SECONDS }));
  note("a seek, ms of drawing", await frame.evaluate(seekCost));
  await page.close();
}
await finish();
for (const [name, values] of Object.entries(figures)) console.log(name.padEnd(40), values.sort((a, b) => a - b)[RUNS >> 1].toFixed(1));
