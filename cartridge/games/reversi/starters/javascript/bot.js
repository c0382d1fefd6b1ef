// A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.
//
// To make it better: look at what your rival could answer, and leave it few moves.
// console.log writes to your log.

/**
 * @typedef {object} Move
 * @property {number} row
 * @property {number} col
 */

/**
 * @typedef {object} View
 * @property {[row: number, col: number][]} mine
 * @property {[row: number, col: number][]} theirs
 * @property {[row: number, col: number][]} holes
 * @property {Move[]} legal
 */

/**
 * Whether a list of [row, col] has a square.
 * @param {number[][]} squares
 * @param {number} row
 * @param {number} col
 */
function has(squares, row, col) {
  return squares.some((square) => square[0] === row && square[1] === col);
}

/**
 * How many discs a move turns.
 * @param {View} view
 * @param {Move} move
 */
function turned(view, move) {
  let count = 0;
  for (const down of [-1, 0, 1]) {
    for (const right of [-1, 0, 1]) {
      let steps = 1;
      while (has(view.theirs, move.row + steps * down, move.col + steps * right)) steps++;
      if (has(view.mine, move.row + steps * down, move.col + steps * right)) count += steps - 1;
    }
  }
  return count;
}

/**
 * A corner can never be turned. A disc beside one lets the rival take it.
 * @param {Move} move
 */
function placeWorth(move) {
  const fromCorner = Math.max(Math.min(move.row, 7 - move.row), Math.min(move.col, 7 - move.col));
  if (fromCorner === 0) return 100;
  return fromCorner === 1 ? -100 : 0;
}

/**
 * Returns one of view.legal.
 * @param {View} view
 */
export function act(view) {
  let best = { move: view.legal[0], worth: -Infinity };
  for (const move of view.legal) {
    const worth = placeWorth(move) + turned(view, move);
    if (worth > best.worth) best = { move, worth };
  }
  return best.move;
}
