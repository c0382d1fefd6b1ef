// The work of work.py.

const SIDE = 128;
const STEPS = [[-1, 0], [0, 1], [1, 0], [0, -1]];

/** @param {number} steps */
function loop(steps) {
  let total = 0;
  for (let i = 0; i < steps; i++) total = (total * 3 + i) % 1000003;
  return total;
}

function search() {
  const distance = new Int32Array(SIDE * SIDE).fill(-1);
  const queue = [[0, 1]];
  let sum = 0;
  distance[1] = 0;
  for (const [row, col] of queue) {
    const here = distance[row * SIDE + col];
    sum += here;
    for (const [down, right] of STEPS) {
      const r = (row + down + SIDE) % SIDE;
      const c = (col + right + SIDE) % SIDE;
      if (distance[r * SIDE + c] < 0 && (r * 7 + c * 3) % 11) {
        distance[r * SIDE + c] = here + 1;
        queue.push([r, c]);
      }
    }
  }
  return sum;
}

/** @param {{loop: number, search: number}} asked */
export function act(asked) {
  let answer = loop(asked.loop);
  for (let i = 0; i < asked.search; i++) answer += search();
  return answer;
}
