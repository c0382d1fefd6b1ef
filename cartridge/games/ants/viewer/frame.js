/** @typedef {[row: number, col: number]} Cell */
/** @typedef {[row: number, col: number, owner: number, id: number]} Ant */

/**
 * @typedef {object} AntsFrame
 * @property {number} turn
 * @property {[number, number]} size
 * @property {{rle: number[]}} water
 * @property {Ant[]} ants
 * @property {Cell[]} food
 * @property {[row: number, col: number, owner: number][]} hills
 * @property {Cell[][]} discovered By seat.
 * @property {{ant: Ant, by: Ant[]}[]} deaths
 * @property {[row: number, col: number, owner: number, razer: number][]} razed
 * @property {number[]} score
 */

/** @typedef {import("rung/viewer").Scene<AntsFrame>} Scene */

/**
 * The shortest way from one coordinate to another round a side of that length.
 * @param {number} from
 * @param {number} to
 * @param {number} side
 */
export function offset(from, to, side) {
  return to - from - side * Math.round((to - from) / side);
}

/**
 * Calls back with the middle of a cell wherever something that reaches so far
 * from it would show: there, and across any edge that it spills over.
 * @param {Scene} scene
 * @param {number} row
 * @param {number} col
 * @param {number} reach
 * @param {(x: number, y: number) => void} draw
 */
export function atEachImage({ frame: { size: [rows, cols] }, visible }, row, col, reach, draw) {
  for (let y = row + 0.5 - rows; y < visible.bottom + reach; y += rows) {
    if (y < visible.top - reach) continue;
    for (let x = col + 0.5 - cols; x < visible.right + reach; x += cols) {
      if (x >= visible.left - reach) draw(x, y);
    }
  }
}
