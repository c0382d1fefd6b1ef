// Deaths and razings, which flare on their turn and fade over the next few.

/** @import { AntsFrame, Scene } from "./frame.js" */
import { clamp, seatColour } from "rung/viewer";
import { atEachImage, offset } from "./frame.js";

const DEATH_TURNS = 4;
const RAZE_TURNS = 12;
/** An event begins this long before its turn's moves are complete. */
const LEAD = 0.3;

/**
 * @param {CanvasRenderingContext2D} ctx
 * @param {Scene} scene
 * @param {(row: number, col: number) => boolean} shows
 */
export function drawEvents(ctx, scene, shows) {
  ctx.lineCap = "round";
  for (let back = RAZE_TURNS; back >= 0; back--) {
    const frame = scene.frameAt(scene.frame.turn - back);
    const age = back + scene.progress - 1 + LEAD;
    if (!frame || age <= 0) continue;
    for (const razing of frame.razed) if (shows(razing[0], razing[1])) drawRazing(ctx, scene, razing, age);
    if (age >= DEATH_TURNS) continue;
    for (const death of frame.deaths) {
      if (death.ant[2] === scene.seat || shows(death.ant[0], death.ant[1])) drawDeath(ctx, scene, death, age);
    }
  }
  ctx.globalAlpha = 1;
}

/**
 * A bolt from each killer, a flash, and a cross where the ant fell.
 * @param {CanvasRenderingContext2D} ctx
 * @param {Scene} scene
 * @param {AntsFrame["deaths"][number]} death
 * @param {number} age In turns.
 */
function drawDeath(ctx, scene, { ant: [row, col, seat], by }, age) {
  const [rows, cols] = scene.frame.size;
  const pixel = devicePixelRatio / scene.scale;
  const flare = clamp(1.4 - age * 1.3, 0, 1);
  atEachImage(scene, row, col, 3, (x, y) => {
    ctx.lineWidth = Math.max(0.07, pixel);
    for (const [r, c, killer] of flare ? by : []) {
      ctx.globalAlpha = 0.85 * flare;
      ctx.strokeStyle = seatColour(killer);
      ctx.beginPath();
      ctx.moveTo(x + offset(col, c, cols), y + offset(row, r, rows));
      ctx.lineTo(x, y);
      ctx.stroke();
    }
    ctx.globalAlpha = 0.3 * flare;
    ctx.fillStyle = "#fff";
    ctx.beginPath();
    ctx.arc(x, y, Math.max(0.45, 3 * pixel) * (1 + age), 0, 2 * Math.PI);
    ctx.fill();

    const arm = Math.max(0.24, 2 * pixel);
    ctx.globalAlpha = 1 - age / DEATH_TURNS;
    ctx.strokeStyle = seatColour(seat);
    ctx.lineWidth = Math.max(0.13, 1.2 * pixel);
    ctx.beginPath();
    for (const slope of [-1, 1]) {
      ctx.moveTo(x - arm, y - arm * slope);
      ctx.lineTo(x + arm, y + arm * slope);
    }
    ctx.stroke();
  });
}

/**
 * Rings in the razer's colour spread from the hill.
 * @param {CanvasRenderingContext2D} ctx
 * @param {Scene} scene
 * @param {AntsFrame["razed"][number]} razing
 * @param {number} age In turns.
 */
function drawRazing(ctx, scene, [row, col, , razer], age) {
  const share = Math.min(age / RAZE_TURNS, 1);
  const radius = 1.2 + 7 * Math.sqrt(share);
  ctx.strokeStyle = seatColour(razer);
  ctx.lineWidth = Math.max(0.14, (1.5 * devicePixelRatio) / scene.scale);
  atEachImage(scene, row, col, radius, (x, y) => {
    for (const ring of [1, 0.7]) {
      ctx.globalAlpha = (1 - share) * ring ** 2;
      ctx.beginPath();
      ctx.arc(x, y, radius * ring, 0, 2 * Math.PI);
      ctx.stroke();
    }
  });
}
