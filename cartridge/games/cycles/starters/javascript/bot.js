// A Light Cycles bot. It turns toward the most room, and rides straight on if it can.
//
// To make it better: keep off the squares that a rival may take next (view.foes), and try to cut rivals off.
// console.log writes to your log.

/**
 * @typedef {object} View
 * @property {[rows: number, cols: number]} size
 * @property {[row: number, col: number][]} mine
 * @property {[row: number, col: number][]} foes
 * @property {string} heading
 * @property {{ rle: number[] }} blocked
 */

const STEPS = { N: [-1, 0], E: [0, 1], S: [1, 0], W: [0, -1] };

/**
 * Reads [value, run, value, run, ...], which covers the arena row by row.
 * @param {number[]} rle
 */
function readGrid(rle) {
  const grid = [];
  for (let i = 0; i < rle.length; i += 2) {
    for (let n = 0; n < rle[i + 1]; n++) grid.push(rle[i] === 1);
  }
  return grid;
}

/**
 * How many free squares can be reached by riding to start. This is a flood fill.
 * @param {View} view
 * @param {number[]} start
 */
function room(view, start) {
  const [rows, cols] = view.size;
  const blocked = readGrid(view.blocked.rle);
  const queue = [start];
  let count = 0;
  for (const [row, col] of queue) {
    if (row < 0 || row >= rows || col < 0 || col >= cols || blocked[row * cols + col]) continue;
    blocked[row * cols + col] = true;
    count++;
    queue.push([row - 1, col], [row, col + 1], [row + 1, col], [row, col - 1]);
  }
  return count;
}

/**
 * Returns a list with one order.
 * @param {View} view
 */
export function act(view) {
  const [row, col] = view.mine[0];
  let best = { order: "-", worth: 0 };
  for (const [order, [down, right]] of Object.entries(STEPS)) {
    let worth = 2 * room(view, [row + down, col + right]);
    if (order === view.heading) worth += 1; // This only breaks a tie.
    if (worth > best.worth) best = { order, worth };
  }
  return [best.order];
}
