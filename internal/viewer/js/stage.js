/** @import { Drawing, Scene } from "./api.js" */
import { clamp } from "./api.js";
import { context, element, fitCanvas } from "./dom.js";

/** @typedef {Omit<Scene, "scale" | "visible">} Moment */

const MARGIN_PX = 8;
const MOST_ECHOES = 3;
/** Zooming stops when a cell is this wide. */
const LARGEST_CELL_PX = 96;

/** The canvas on which a game draws, and the camera that looks at it. */
export class Stage {
  element = element("canvas", { role: "img", "aria-label": "The board" });
  zoom = 1;
  /** The point at the middle of the canvas, in cells. */
  x;
  y;
  #drawing;
  #onChange;
  #backdrop = element("canvas");
  #backdropIsStale = true;

  /**
   * @param {Drawing} drawing
   * @param {() => void} onChange Called when the picture needs drawing again.
   */
  constructor(drawing, onChange) {
    this.#drawing = drawing;
    this.#onChange = onChange;
    this.y = drawing.size[0] / 2;
    this.x = drawing.size[1] / 2;
  }

  resize() {
    fitCanvas(this.element);
    this.#backdrop.width = this.element.width;
    this.#backdrop.height = this.element.height;
    this.look(this.zoom, this.x, this.y);
  }

  /** Device pixels to a cell when the whole board fits. */
  get #fit() {
    const [rows, cols] = this.#drawing.size;
    const margins = 2 * MARGIN_PX * devicePixelRatio;
    return Math.max(0.01, Math.min((this.element.width - margins) / cols, (this.element.height - margins) / rows));
  }

  get #scale() {
    return this.#fit * this.zoom;
  }

  /**
   * @param {number} zoom
   * @param {number} x
   * @param {number} y
   */
  look(zoom, x, y) {
    const [rows, cols] = this.#drawing.size;
    this.zoom = clamp(zoom, 1, Math.max(2, (LARGEST_CELL_PX * devicePixelRatio) / this.#fit));
    this.x = this.#confine(x, cols, this.element.width);
    this.y = this.#confine(y, rows, this.element.height);
    this.#backdropIsStale = true;
    this.#onChange();
  }

  /**
   * @param {number} at
   * @param {number} cells
   * @param {number} pixels
   */
  #confine(at, cells, pixels) {
    if (this.#drawing.wraps) return ((at % cells) + cells) % cells;
    const half = Math.min(pixels / this.#scale, cells) / 2;
    return clamp(at, half, cells - half);
  }

  reset() {
    this.look(1, this.#drawing.size[1] / 2, this.#drawing.size[0] / 2);
  }

  /**
   * Moves the board by a distance in CSS pixels.
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    const cells = devicePixelRatio / this.#scale;
    this.look(this.zoom, this.x - dx * cells, this.y - dy * cells);
  }

  /**
   * @param {number} factor
   * @param {{clientX: number, clientY: number}} [anchor] The point that stays put. Default: the middle.
   */
  zoomBy(factor, anchor) {
    const [dx, dy] = anchor ? this.#fromMiddle(anchor) : [0, 0];
    const { zoom, x, y } = this;
    this.look(zoom * factor, x, y);
    const share = 1 - zoom / this.zoom;
    this.look(this.zoom, x + dx * share, y + dy * share);
  }

  /**
   * The row and column under a pointer, or null beside the board.
   * @param {{clientX: number, clientY: number}} pointer
   */
  cellAt(pointer) {
    const [rows, cols] = this.#drawing.size;
    const [dx, dy] = this.#fromMiddle(pointer);
    const [row, col] = [Math.floor(this.y + dy), Math.floor(this.x + dx)];
    if (!this.#drawing.wraps) return row >= 0 && row < rows && col >= 0 && col < cols ? [row, col] : null;
    return Math.abs(dx) < cols / 2 && Math.abs(dy) < rows / 2 ? [(row + rows) % rows, (col + cols) % cols] : null;
  }

  /** @param {{clientX: number, clientY: number}} pointer */
  #fromMiddle({ clientX, clientY }) {
    const box = this.element.getBoundingClientRect();
    const cells = devicePixelRatio / this.#scale;
    return [(clientX - box.left - box.width / 2) * cells, (clientY - box.top - box.height / 2) * cells];
  }

  /**
   * @param {Moment} moment
   * @returns {Scene}
   */
  scene(moment) {
    const [bottom, right] = this.#drawing.size;
    return { ...moment, scale: this.#scale, visible: { top: 0, left: 0, bottom, right } };
  }

  /** @param {Moment} moment */
  show(moment) {
    const drawing = this.#drawing;
    const { width, height } = this.element;
    if (this.#backdropIsStale) {
      context(this.#backdrop).clearRect(0, 0, width, height);
      this.#paint(context(this.#backdrop), moment, (ctx, scene) => drawing.backdrop?.(ctx, scene));
      if (drawing.wraps) this.#echoBackdrop();
      this.#backdropIsStale = false;
    }
    const ctx = context(this.element);
    ctx.clearRect(0, 0, width, height);
    ctx.drawImage(this.#backdrop, 0, 0);
    this.#paint(ctx, moment, (ctx, scene) => drawing.draw(ctx, scene));
  }

  /** Repeats the backdrop faintly beyond the board, to show that it wraps. */
  #echoBackdrop() {
    const ctx = context(this.#backdrop);
    const { width, height } = this.#backdrop;
    const [down, across] = this.#drawing.size.map((cells) => Math.max(1, Math.round(cells * this.#scale)));
    const [rows, columns] = [(height / down - 1) / 2, (width / across - 1) / 2].map((copies) => Math.min(Math.ceil(copies), MOST_ECHOES));
    if (rows < 1 && columns < 1) return;
    const board = element("canvas", { width: String(width), height: String(height) });
    context(board).drawImage(this.#backdrop, 0, 0);
    ctx.globalAlpha = 0.2;
    for (let row = -rows; row <= rows; row++) {
      for (let col = -columns; col <= columns; col++) if (row || col) ctx.drawImage(board, col * across, row * down);
    }
    ctx.globalAlpha = 1;
  }

  /**
   * Paints each copy of the board that is in view. One that wraps rolls inside
   * a window of its own size, so that no cell shows twice.
   * @param {CanvasRenderingContext2D} ctx
   * @param {Moment} moment
   * @param {Drawing["draw"]} painter
   */
  #paint(ctx, moment, painter) {
    const [rows, cols] = this.#drawing.size;
    const { width, height } = this.element;
    const scale = this.#scale;
    for (const down of this.#spans(this.y, rows, height)) {
      for (const across of this.#spans(this.x, cols, width)) {
        ctx.save();
        ctx.beginPath();
        ctx.rect(across.start, down.start, across.end - across.start, down.end - down.start);
        ctx.clip();
        ctx.setTransform(scale, 0, 0, scale, across.origin, down.origin);
        ctx.beginPath();
        painter(ctx, { ...moment, scale, visible: { top: down.first, bottom: down.last, left: across.first, right: across.last } });
        ctx.restore();
      }
    }
  }

  /**
   * The copies in view along one axis: where each lies in pixels, and which cells of it show.
   * @param {number} middle
   * @param {number} cells
   * @param {number} pixels
   */
  #spans(middle, cells, pixels) {
    const scale = this.#scale;
    const half = Math.min(pixels / scale, cells) / 2;
    return (this.#drawing.wraps ? [-cells, 0, cells] : [0])
      .map((shift) => {
        const origin = pixels / 2 + (shift - middle) * scale;
        const first = Math.max(middle - half - shift, 0);
        const last = Math.min(middle + half - shift, cells);
        return { origin, first, last, start: Math.round(origin + first * scale), end: Math.round(origin + last * scale) };
      })
      .filter(({ start, end }) => start < end);
  }
}
