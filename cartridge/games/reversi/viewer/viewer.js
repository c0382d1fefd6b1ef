import { clamp, seatColour, traceSeat } from "rung/viewer";

/** @typedef {[row: number, col: number]} Cell */

/**
 * @typedef {object} ReversiFrame
 * @property {number} turn
 * @property {[number, number]} size
 * @property {Cell[]} holes
 * @property {[row: number, col: number, seat: number][]} discs
 * @property {number} dark The seat with the dark discs.
 * @property {number | null} mover
 * @property {Cell[]} legal
 * @property {Cell | null} placed
 * @property {Cell[]} flipped
 */

const FELT = "#1d6a4d";
const GROOVE = "#12382b";
const HOLE = "#0d1015";
const FACES = { dark: "#15181d", light: "#f3f0e8" };
const RADIUS = 0.39;

/**
 * @param {number[]} a
 * @param {number[] | null} b
 */
const same = (a, b) => a[0] === b?.[0] && a[1] === b[1];

/**
 * @param {ReversiFrame} first
 * @returns {import("rung/viewer").Drawing<ReversiFrame>}
 */
export default function createDrawing({ size: [rows, cols], holes }) {
  return {
    size: [rows, cols],
    turnsPerSecond: 1.5,

    backdrop(ctx) {
      ctx.fillStyle = GROOVE;
      ctx.fillRect(0, 0, cols, rows);
      for (let row = 0; row < rows; row++) {
        for (let col = 0; col < cols; col++) {
          ctx.fillStyle = holes.some((hole) => same(hole, [row, col])) ? HOLE : FELT;
          ctx.beginPath();
          ctx.roundRect(col + 0.025, row + 0.025, 0.95, 0.95, 0.07);
          ctx.fill();
        }
      }
    },

    draw(ctx, { frame: { discs, dark, mover, legal, placed, flipped }, progress }) {
      for (const disc of discs) {
        const [row, col, seat] = disc;
        let [width, height, face] = [1, 1, seat];
        if (same(disc, placed)) width = height = clamp(progress * 5, 0, 1);
        else if (placed && flipped.some((cell) => same(cell, disc))) {
          // Discs turn one after another, outward from the one just placed.
          const distance = Math.max(Math.abs(row - placed[0]), Math.abs(col - placed[1]));
          const turned = clamp((progress - Math.min(0.1 + 0.07 * distance, 0.6)) / 0.35, 0, 1);
          width = Math.abs(Math.cos(turned * Math.PI));
          face = turned < 0.5 ? 1 - seat : seat;
        }
        ctx.save();
        ctx.transform(width, 0, 0, height, col + 0.5, row + 0.5);
        drawDisc(ctx, face, face === dark, same(disc, placed));
        ctx.restore();
      }
      ctx.globalAlpha = 0.55 * clamp(progress * 4 - 3, 0, 1);
      ctx.fillStyle = mover === dark ? FACES.dark : FACES.light;
      for (const [row, col] of legal) fillCircle(ctx, col + 0.5, row + 0.5, 0.09);
    },

    describe({ frame: { discs, legal, mover } }, row, col, names) {
      const disc = discs.find((disc) => same(disc, [row, col]));
      const open = mover !== null && legal.some((cell) => same(cell, [row, col]));
      return `${row}, ${col}` + (disc ? ` · disc of ${names[disc[2]]}` : open ? ` · ${names[mover]} may move here` : "");
    },
  };
}

/**
 * A disc about the origin. It bears its seat's mark, as dark may be either seat.
 * @param {CanvasRenderingContext2D} ctx
 * @param {number} seat
 * @param {boolean} isDark
 * @param {boolean} isLatest
 */
function drawDisc(ctx, seat, isDark, isLatest) {
  ctx.fillStyle = "#0005";
  fillCircle(ctx, 0.015, 0.04, RADIUS);
  ctx.fillStyle = isDark ? FACES.dark : FACES.light;
  fillCircle(ctx, 0, 0, RADIUS);
  ctx.fillStyle = ctx.strokeStyle = seatColour(seat);
  ctx.lineWidth = 0.06;
  if (isLatest) ctx.stroke();
  ctx.beginPath();
  traceSeat(ctx, seat, 0, 0, 0.08);
  ctx.fill();
}

/**
 * @param {CanvasRenderingContext2D} ctx
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
function fillCircle(ctx, x, y, radius) {
  ctx.beginPath();
  ctx.arc(x, y, radius, 0, 2 * Math.PI);
  ctx.fill();
}
