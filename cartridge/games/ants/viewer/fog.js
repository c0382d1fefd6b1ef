/** @import { AntsFrame, Scene } from "./frame.js" */
import { seatColour } from "rung/viewer";
import { offset } from "./frame.js";

const NEVER = 0x7fffffff;
const NIGHT = [9, 11, 15];
const UNKNOWN = [...NIGHT, 238];
const REMEMBERED = [...NIGHT, 135];
const UNEXPLORED = [...NIGHT, 170];
const CLEAR = [0, 0, 0, 0];

/** What each seat has explored, and what it sees. */
export class Fog {
  /** @type {Int32Array[]} By seat and cell, the turn on which it was first seen. */
  #seenAt;
  /** @type {[down: number, across: number][]} The cells that an ant sees, from its own. */
  #field = [];
  #added = -1;
  #sight = { key: "", cells: new Uint8Array() };
  #veil = { key: "", canvas: document.createElement("canvas") };

  /** @param {AntsFrame} frame */
  constructor({ size: [rows, cols], score }) {
    this.rows = this.#veil.canvas.height = rows;
    this.cols = this.#veil.canvas.width = cols;
    this.#seenAt = score.map(() => new Int32Array(rows * cols).fill(NEVER));
  }

  /** @param {AntsFrame} frame */
  add(frame) {
    if (frame.turn === 0) this.#learnField(frame);
    frame.discovered.forEach((cells, seat) => {
      for (const [row, col] of cells) this.#seenAt[seat][row * this.cols + col] = frame.turn;
    });
    this.#added = frame.turn;
  }

  /**
   * How far an ant sees is the engine's to say: the opening frame shows it, as
   * the farthest that any discovered cell lies from an ant.
   * @param {AntsFrame} opening
   */
  #learnField({ ants, discovered }) {
    const own = ants.filter((ant) => ant[2] === 0);
    let reach2 = 0;
    for (const [row, col] of discovered[0]) {
      const distances = own.map(([r, c]) => offset(r, row, this.rows) ** 2 + offset(c, col, this.cols) ** 2);
      reach2 = Math.max(reach2, Math.min(...distances));
    }
    const reach = Math.floor(Math.sqrt(reach2));
    for (let down = -reach; down <= reach; down++) {
      for (let across = -reach; across <= reach; across++) {
        if (down ** 2 + across ** 2 <= reach2) this.#field.push([down + this.rows, across + this.cols]);
      }
    }
  }

  /**
   * Marks the cells that a seat sees in a frame.
   * @param {AntsFrame} frame
   * @param {number} seat
   */
  sight(frame, seat) {
    const key = `${frame.turn} ${seat} ${this.#field.length}`;
    if (key === this.#sight.key) return this.#sight.cells;
    const { rows, cols } = this;
    const cells = new Uint8Array(rows * cols);
    for (const [row, col, owner] of frame.ants) {
      if (owner !== seat) continue;
      for (const step of this.#field) cells[((row + step[0]) % rows) * cols + ((col + step[1]) % cols)] = 1;
    }
    return (this.#sight = { key, cells }).cells;
  }

  /**
   * Returns a test of whether a cell shows: every one does, unless the user looks through a seat's eyes.
   * @param {Scene} scene
   * @returns {(row: number, col: number) => boolean}
   */
  shows({ frame, seat }) {
    if (seat === null) return () => true;
    const cells = this.sight(frame, seat);
    return (row, col) => cells[row * this.cols + col] === 1;
  }

  /**
   * @param {CanvasRenderingContext2D} ctx
   * @param {Scene} scene
   */
  draw(ctx, { frame, seat, toggles }) {
    if (seat === null && !toggles.explored) return;
    const key = `${frame.turn} ${seat} ${Math.min(this.#added, frame.turn)}`;
    if (key !== this.#veil.key) {
      const image = new ImageData(this.cols, this.rows);
      const colourOf = seat === null ? this.#territories(frame.turn) : this.#perspective(frame, seat);
      for (let cell = 0; cell < this.rows * this.cols; cell++) image.data.set(colourOf(cell), 4 * cell);
      this.#veil.canvas.getContext("2d")?.putImageData(image, 0, 0);
      this.#veil.key = key;
    }
    ctx.imageSmoothingEnabled = false;
    ctx.drawImage(this.#veil.canvas, 0, 0);
    ctx.imageSmoothingEnabled = true;
  }

  /**
   * @param {AntsFrame} frame
   * @param {number} seat
   * @returns {(cell: number) => number[]}
   */
  #perspective(frame, seat) {
    const sight = this.sight(frame, seat);
    return (cell) => (sight[cell] ? CLEAR : this.#seenAt[seat][cell] <= frame.turn ? REMEMBERED : UNKNOWN);
  }

  /**
   * Tints each cell for the seat that saw it first.
   * @param {number} turn
   * @returns {(cell: number) => number[]}
   */
  #territories(turn) {
    const tints = this.#seenAt.map((_, seat) => [...[1, 3, 5].map((at) => parseInt(seatColour(seat).slice(at, at + 2), 16)), 46]);
    return (cell) => {
      let first = 0;
      for (let seat = 1; seat < tints.length; seat++) if (this.#seenAt[seat][cell] < this.#seenAt[first][cell]) first = seat;
      return this.#seenAt[first][cell] <= turn ? tints[first] : UNEXPLORED;
    };
  }
}
