import { seatColour, traceSeat } from "rung/viewer";

const OUTLINE = "#14110d";
/** A cell narrower than this many CSS pixels has no room for legs. */
const DETAIL_PX = 13;
/** The width of a sprite, in cells. */
const SPAN = 1.8;

/** Ants, drawn once for each seat, heading and stride, and stamped from then on. */
export class Sprites {
  #scale = 0;
  /** @type {ImageBitmap[]} */
  #drawn = [];

  /**
   * @param {number} scale
   * @param {number} seat
   * @param {number} heading Quarter turns clockwise from north.
   * @param {number} stride 0 or 1.
   */
  get(scale, seat, heading, stride) {
    if (scale !== this.#scale) [this.#scale, this.#drawn] = [scale, []];
    const detailed = scale >= DETAIL_PX * devicePixelRatio;
    const index = 8 * seat + (detailed ? 2 * heading + stride : 0);
    if (this.#drawn[index]) return this.#drawn[index];

    const canvas = new OffscreenCanvas(Math.ceil(SPAN * scale), Math.ceil(SPAN * scale));
    const ctx = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
    ctx.setTransform(scale, 0, 0, scale, canvas.width / 2, canvas.height / 2);
    ctx.lineJoin = ctx.lineCap = "round";
    ctx.fillStyle = seatColour(seat);
    if (detailed) drawAnt(ctx, seat, heading, stride);
    else traceSeat(ctx, seat, 0, 0, scale < 7 * devicePixelRatio ? 0.58 : 0.48);
    ctx.strokeStyle = OUTLINE;
    ctx.lineWidth = 0.09;
    ctx.stroke();
    ctx.fill();
    return (this.#drawn[index] = canvas.transferToImageBitmap());
  }
}

/**
 * Draws an ant's limbs and leaves its body as the path. Its abdomen has its seat's shape.
 * @param {OffscreenCanvasRenderingContext2D} ctx
 * @param {number} seat
 * @param {number} heading
 * @param {number} stride
 */
function drawAnt(ctx, seat, heading, stride) {
  const angle = (heading * Math.PI) / 2;
  ctx.save();
  ctx.rotate(angle);
  for (const side of [-1, 1]) {
    for (const leg of [-1, 0, 1]) {
      const swing = (stride ? 0.06 : -0.06) * side * (leg ? 1 : -1);
      ctx.moveTo(0, -0.1);
      ctx.lineTo(side * 0.24, -0.14 + leg * 0.11 + swing / 2);
      ctx.lineTo(side * (leg ? 0.37 : 0.43), -0.07 + leg * 0.3 + swing);
    }
    ctx.moveTo(0, -0.36);
    ctx.quadraticCurveTo(side * 0.06, -0.56, side * 0.2, -0.58);
  }
  ctx.strokeStyle = ctx.fillStyle;
  ctx.lineWidth = 0.055;
  ctx.stroke();
  ctx.beginPath();
  ctx.arc(0, -0.33, 0.145, 0, 2 * Math.PI);
  ctx.moveTo(0.1, -0.1);
  ctx.ellipse(0, -0.1, 0.1, 0.15, 0, 0, 2 * Math.PI);
  ctx.restore();
  traceSeat(ctx, seat, -0.24 * Math.sin(angle), 0.24 * Math.cos(angle), 0.23);
}
