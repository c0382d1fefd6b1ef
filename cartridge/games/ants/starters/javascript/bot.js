// An Ants bot. Each ant walks to the nearest food, rival hill or square that we have not seen.
//
// To make it better: send only one ant to each food, and stay out of fights that you would lose (view.foes).
// console.log writes to your log.

/**
 * @typedef {object} View
 * @property {[rows: number, cols: number]} size
 * @property {[row: number, col: number][]} mine
 * @property {number[]} ids
 * @property {[row: number, col: number][]} food
 * @property {[row: number, col: number, owner: number][]} foes
 * @property {[row: number, col: number, owner: number][]} hills
 * @property {{ rle: number[] }} water
 * @property {{ rle: number[] }} vis
 */

const DIRECTIONS = ["N", "E", "S", "W"];

// A square is one number here: row * cols + col.
let rows = 0;
let cols = 0;

// The bot lasts the whole match, so it can remember.
const seen = new Set();

/**
 * The squares that are 1 in [value, run, value, run, ...], which covers the board row by row.
 * @param {number[]} rle
 */
function readSquares(rle) {
  const squares = new Set();
  for (let i = 0, at = 0; i < rle.length; at += rle[i + 1], i += 2) {
    for (let n = 0; rle[i] === 1 && n < rle[i + 1]; n++) squares.add(at + n);
  }
  return squares;
}

/**
 * The squares to the north, east, south and west. The board wraps at its edges.
 * @param {number} square
 */
function neighbours(square) {
  const row = Math.floor(square / cols);
  const col = square % cols;
  return [
    ((row + rows - 1) % rows) * cols + col,
    row * cols + ((col + 1) % cols),
    ((row + 1) % rows) * cols + col,
    row * cols + ((col + cols - 1) % cols),
  ];
}

/**
 * How many steps each square is from the nearest goal. This is a breadth-first search.
 * @param {number[]} goals
 * @param {Set<number>} water
 */
function distances(goals, water) {
  const distance = Array(rows * cols).fill(Infinity);
  for (const goal of goals) distance[goal] = 0;
  const queue = [...goals];
  for (const square of queue) {
    for (const near of neighbours(square)) {
      if (distance[near] === Infinity && !water.has(near)) {
        distance[near] = distance[square] + 1;
        queue.push(near);
      }
    }
  }
  return distance;
}

/**
 * Returns an order for each ant of view.mine.
 * @param {View} view
 */
export function act(view) {
  [rows, cols] = view.size;
  const water = readSquares(view.water.rle);
  const food = view.food.map(([row, col]) => row * cols + col);
  const rivalHills = view.hills.filter(([, , owner]) => owner !== 0).map(([row, col]) => row * cols + col);
  const ants = view.mine.map(([row, col]) => row * cols + col);

  if (seen.size === rows * cols) seen.clear(); // Explore it all again.
  for (const square of [...readSquares(view.vis.rle), ...water]) seen.add(square);
  const goals = [...food, ...rivalHills];
  for (let square = 0; square < rows * cols; square++) {
    if (!seen.has(square)) goals.push(square);
  }
  const distance = distances(goals, water);

  const taken = new Set([...food, ...ants]); // Food is in the way, and two ants on one square both die.
  return ants.map((ant) => {
    let best = { order: "-", target: ant, distance: Infinity };
    for (const [i, near] of neighbours(ant).entries()) {
      if (!taken.has(near) && distance[near] < best.distance) {
        best = { order: DIRECTIONS[i], target: near, distance: distance[near] };
      }
    }
    taken.delete(ant);
    taken.add(best.target);
    return best.order;
  });
}
