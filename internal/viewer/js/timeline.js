/** @import { Frame, Mark, Series } from "./api.js" */
import { seatColour, traceSeat } from "./api.js";
import { context, element, fitCanvas } from "./dom.js";

/** @typedef {Mark & {turn: number, strike?: boolean}} TimedMark */

const TRACK_PX = 16;
const INSET_PX = 6;

/** The scrubber, with each series graphed above it and marks along it. */
export class Timeline {
  #canvas = element("canvas", { "aria-hidden": "true" });
  #slider = element("input", { type: "range", "aria-label": "Turn", step: "1" });
  element = element("div", { class: "tb-timeline" }, this.#canvas, this.#slider);
  /** @type {TimedMark[]} */
  marks = [];
  /** @type {number[][][]} By series, turn and seat. */
  #values;
  #series;
  #from = 0;
  #to = 0;
  #loaded = -1;

  /**
   * @param {Series[]} series
   * @param {(turn: number) => void} onSeek
   */
  constructor(series, onSeek) {
    this.#series = series;
    this.#values = series.map(() => []);
    this.element.style.setProperty("--graphs", String(series.length));
    this.#slider.addEventListener("input", () => onSeek(this.#slider.valueAsNumber));
    this.#slider.addEventListener("pointermove", ({ offsetX }) => {
      const near = this.marks.filter((mark) => Math.abs(this.#x(mark.turn) - offsetX) < INSET_PX);
      this.#slider.title = near.slice(0, 8).map((mark) => `Turn ${mark.turn}: ${mark.text}`).join("\n");
    });
  }

  /** @param {Frame} frame */
  add(frame) {
    this.#series.forEach((series, i) => (this.#values[i][frame.turn] = series.values(frame)));
    this.#loaded = frame.turn;
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  setRange(from, to) {
    this.#slider.min = String((this.#from = from));
    this.#slider.max = String((this.#to = to));
  }

  /** @param {number} turn */
  setTurn(turn) {
    this.#slider.valueAsNumber = turn;
  }

  /** @param {number} turn */
  #x(turn) {
    return INSET_PX + ((turn - this.#from) / Math.max(1, this.#to - this.#from)) * (this.#canvas.clientWidth - 2 * INSET_PX);
  }

  /** Draws everything but the playhead, which is the slider's own thumb. */
  draw() {
    fitCanvas(this.#canvas);
    const ctx = context(this.#canvas);
    ctx.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(this.#canvas);
    const ground = style.getPropertyValue("--ground").trim() === "dark" ? "dark" : "light";
    const graphs = this.#canvas.clientHeight - TRACK_PX;
    ctx.font = `10px ${style.fontFamily}`;
    ctx.lineJoin = ctx.lineCap = "round";
    this.#series.forEach(({ name }, i) => {
      const height = graphs / this.#series.length;
      this.#drawGraph(ctx, this.#values[i], i * height + 3, height - 6, ground);
      ctx.fillStyle = style.color;
      ctx.fillText(name, INSET_PX + 4, i * height + 10);
    });
    this.#drawTrack(ctx, graphs + TRACK_PX / 2, style.color, ground);
  }

  /**
   * @param {CanvasRenderingContext2D} ctx
   * @param {number[][]} values
   * @param {number} top
   * @param {number} height
   * @param {"dark" | "light"} ground
   */
  #drawGraph(ctx, values, top, height, ground) {
    const shown = values.slice(this.#from, this.#to + 1);
    const least = shown.reduce((low, seats) => Math.min(low, ...seats), 0);
    const most = shown.reduce((high, seats) => Math.max(high, ...seats), 1);
    const left = this.#x(this.#from);
    const step = this.#x(this.#from + 1) - left;
    ctx.lineWidth = 1.5;
    shown[0]?.forEach((_, seat) => {
      ctx.beginPath();
      shown.forEach((seats, i) => ctx.lineTo(left + i * step, top + height * (1 - (seats[seat] - least) / (most - least))));
      ctx.strokeStyle = seatColour(seat, ground);
      ctx.stroke();
    });
  }

  /**
   * @param {CanvasRenderingContext2D} ctx
   * @param {number} y
   * @param {string} ink
   * @param {"dark" | "light"} ground
   */
  #drawTrack(ctx, y, ink, ground) {
    ctx.lineWidth = 3;
    ctx.strokeStyle = ink;
    for (const [end, alpha] of [[this.#to, 0.15], [Math.max(this.#from, this.#loaded), 0.35]]) {
      ctx.globalAlpha = alpha;
      ctx.beginPath();
      ctx.moveTo(this.#x(this.#from), y);
      ctx.lineTo(this.#x(end), y);
      ctx.stroke();
    }
    ctx.globalAlpha = 1;
    ctx.font = `bold 13px sans-serif`;
    ctx.textAlign = "center";
    ctx.textBaseline = "middle";
    for (const { turn, seat, strike } of this.marks) {
      if (turn < this.#from || turn > this.#to) continue;
      ctx.fillStyle = seatColour(seat, ground);
      ctx.beginPath();
      if (strike) ctx.fillText("!", this.#x(turn), y + 1);
      else traceSeat(ctx, seat, this.#x(turn), y, 4);
      ctx.fill();
    }
  }
}
