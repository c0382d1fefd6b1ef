import { seatColour, traceSeat } from "rung/viewer";

/** @typedef {[row: number, col: number]} Cell */
/** @typedef {{at: Cell, heading: string, crashed: boolean, start: Cell, path: string}} Cycle */
/** @typedef {{turn: number, size: [number, number], walls: {rle: number[]}, cycles: Cycle[]}} CyclesFrame */

const FLOOR = "#121824";
const GRID = "#1d2638";
const WALL = "#46536d";

/** @type {Record<string, [down: number, across: number]>} */
const STEPS = { N: [-1, 0], E: [0, 1], S: [1, 0], W: [0, -1] };

/**
 * @param {CyclesFrame} first
 * @returns {import("rung/viewer").Drawing<CyclesFrame>}
 */
export default function createDrawing({ size: [rows, cols], walls: { rle } }) {
  const walls = new Uint8Array(rows * cols);
  for (let i = 0, at = 0; i < rle.length; i += 2) walls.fill(rle[i], at, (at += rle[i + 1]));
  /** @type {number[]} By seat. */
  const crashedOn = [];

  return {
    size: [rows, cols],
    turnsPerSecond: 8,

    add: ({ turn, cycles }) => cycles.forEach(({ crashed }, seat) => crashed && (crashedOn[seat] ??= turn)),

    marks: ({ turn }, names) => crashedOn.flatMap((on, seat) => (on === turn ? [{ seat, text: `${names[seat]} crashes` }] : [])),

    backdrop(ctx, { scale }) {
      ctx.fillStyle = GRID;
      ctx.fillRect(0, 0, cols, rows);
      const gap = 0.5 / scale;
      walls.forEach((wall, cell) => {
        ctx.fillStyle = wall ? WALL : FLOOR;
        ctx.fillRect((cell % cols) + gap, Math.floor(cell / cols) + gap, 1 - 2 * gap, 1 - 2 * gap);
      });
      ctx.strokeStyle = WALL;
      ctx.lineWidth = (4 * devicePixelRatio) / scale;
      ctx.strokeRect(0, 0, cols, rows);
    },

    draw(ctx, { frame, frameAt, progress }) {
      const before = frameAt(frame.turn - 1) ?? frame;
      ctx.lineCap = ctx.lineJoin = "round";
      frame.cycles.forEach((cycle, seat) => {
        const was = before.cycles[seat];
        const [x, y] = [1, 0].map((axis) => was.at[axis] + (cycle.at[axis] - was.at[axis]) * progress + 0.5);
        drawCycle(ctx, seat, was, x, y);
      });
      frame.cycles.forEach((cycle, seat) => cycle.crashed && drawCrash(ctx, cycle, before.cycles[seat].crashed ? 1 : progress));
    },

    describe: (_, row, col) => `${row}, ${col}` + (walls[row * cols + col] ? " · wall" : ""),
  };
}

/**
 * A glowing trail as it was a turn ago, drawn on to where its cycle now is.
 * @param {CanvasRenderingContext2D} ctx
 * @param {number} seat
 * @param {Cycle} was
 * @param {number} x
 * @param {number} y
 */
function drawCycle(ctx, seat, { start: [row, col], path, crashed }, x, y) {
  ctx.beginPath();
  ctx.moveTo(col + 0.5, row + 0.5);
  for (const letter of path) ctx.lineTo((col += STEPS[letter][1]) + 0.5, (row += STEPS[letter][0]) + 0.5);
  ctx.lineTo(x, y);
  ctx.strokeStyle = seatColour(seat);
  for (const [width, alpha] of [[0.8, 0.16], [0.3, 1]]) {
    ctx.lineWidth = width;
    ctx.globalAlpha = alpha * (crashed ? 0.5 : 1);
    ctx.stroke();
  }
  ctx.globalAlpha = 1;
  ctx.beginPath();
  traceSeat(ctx, seat, x, y, 0.32);
  ctx.fillStyle = crashed ? FLOOR : "#fff";
  ctx.fill();
  ctx.lineWidth = 0.16;
  ctx.stroke();
}

/**
 * Sparks on the edge that the cycle hit.
 * @param {CanvasRenderingContext2D} ctx
 * @param {Cycle} cycle
 * @param {number} growth
 */
function drawCrash(ctx, { at: [row, col], heading }, growth) {
  const [x, y] = [col + 0.5 + STEPS[heading][1] / 2, row + 0.5 + STEPS[heading][0] / 2];
  ctx.beginPath();
  for (let spark = 0; spark < 8; spark++) {
    const [dx, dy] = [Math.cos(((spark + 0.5) * Math.PI) / 4), Math.sin(((spark + 0.5) * Math.PI) / 4)];
    ctx.moveTo(x + dx * 0.25 * growth, y + dy * 0.25 * growth);
    ctx.lineTo(x + dx * 0.55 * growth, y + dy * 0.55 * growth);
  }
  ctx.strokeStyle = "#fff";
  ctx.lineWidth = 0.08;
  ctx.stroke();
}
