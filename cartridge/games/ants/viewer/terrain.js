/** @import { AntsFrame, Scene } from "./frame.js" */
import { clamp } from "rung/viewer";

const LAND = "#3a332b";
const GRAIN = "#423a30";
const SHORE = "#574b3b";
const WATER = "#10304b";
const CORNER = 0.42;

/** Land and water, which never change. */
export class Terrain {
  /** @param {AntsFrame} frame */
  constructor({ size: [rows, cols], water: { rle } }) {
    this.rows = rows;
    this.cols = cols;
    this.water = new Uint8Array(rows * cols);
    for (let i = 0, at = 0; i < rle.length; i += 2) this.water.fill(rle[i], at, (at += rle[i + 1]));
  }

  /**
   * @param {number} row
   * @param {number} col
   */
  isWater(row, col) {
    return this.water[((row + this.rows) % this.rows) * this.cols + ((col + this.cols) % this.cols)] === 1;
  }

  /**
   * @param {CanvasRenderingContext2D} ctx
   * @param {Scene} scene
   */
  draw(ctx, { visible, scale }) {
    ctx.fillStyle = LAND;
    ctx.fillRect(-1, -1, this.cols + 2, this.rows + 2);
    const lakes = new Path2D();
    ctx.fillStyle = GRAIN;
    for (let row = Math.floor(visible.top) - 1; row <= visible.bottom; row++) {
      for (let col = Math.floor(visible.left) - 1; col <= visible.right; col++) {
        if (this.isWater(row, col)) this.#traceWater(lakes, row, col);
        else this.#traceBays(lakes, row, col);
        if (scale >= 12) ctx.fillRect(col + 0.04, row + 0.04, 0.92, 0.92);
      }
    }
    ctx.strokeStyle = SHORE;
    ctx.lineWidth = clamp(1.6 / scale, 0.2, 0.4);
    ctx.lineJoin = "round";
    ctx.stroke(lakes);
    ctx.fillStyle = WATER;
    ctx.fill(lakes);
  }

  /**
   * A cell of water, rounded where it juts into land.
   * @param {Path2D} path
   * @param {number} row
   * @param {number} col
   */
  #traceWater(path, row, col) {
    /** @type {(down: number, across: number) => number} */
    const radius = (down, across) =>
      this.isWater(row + down, col) || this.isWater(row, col + across) || this.isWater(row + down, col + across) ? 0 : CORNER;
    path.roundRect(col, row, 1, 1, [radius(-1, -1), radius(-1, 1), radius(1, 1), radius(1, -1)]);
  }

  /**
   * The corners of a cell of land that water rounds off.
   * @param {Path2D} path
   * @param {number} row
   * @param {number} col
   */
  #traceBays(path, row, col) {
    for (const down of [-1, 1]) {
      for (const across of [-1, 1]) {
        if (!this.isWater(row + down, col) || !this.isWater(row, col + across)) continue;
        const [x, y] = [col + (across + 1) / 2, row + (down + 1) / 2];
        path.moveTo(x, y);
        path.lineTo(x - across * CORNER, y);
        path.arcTo(x, y, x, y - down * CORNER, CORNER);
        path.closePath();
      }
    }
  }
}
