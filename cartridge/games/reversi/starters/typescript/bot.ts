// A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.
//
// To make it better: look at what your rival could answer, and leave it few moves.
// console.log writes to your log.

interface Move {
  row: number;
  col: number;
}

interface View {
  mine: [row: number, col: number][];
  theirs: [row: number, col: number][];
  holes: [row: number, col: number][];
  legal: Move[];
}

const LINES = [[0, 1], [1, 0], [1, 1], [1, -1]];
const DIRECTIONS = [...LINES, ...LINES.map(([down, right]) => [-down, -right])];

/** What is on a square: "mine", "theirs", "empty", or "wall" for a hole or outside the board. */
function at(view: View, row: number, col: number): string {
  if (row < 0 || row > 7 || col < 0 || col > 7) return "wall";
  if (view.holes.some(([r, c]) => r === row && c === col)) return "wall";
  if (view.mine.some(([r, c]) => r === row && c === col)) return "mine";
  return view.theirs.some(([r, c]) => r === row && c === col) ? "theirs" : "empty";
}

/** A disc on a corner can never be turned, since each line through it meets a wall. Holes make corners too. */
function isCorner(view: View, row: number, col: number): boolean {
  return LINES.every(
    ([down, right]) => at(view, row + down, col + right) === "wall" || at(view, row - down, col - right) === "wall",
  );
}

/** What we think of a move. A disc beside an empty corner lets the rival take it. */
function worth(view: View, row: number, col: number): number {
  let turned = 0;
  let opensCorner = false;
  for (const [down, right] of DIRECTIONS) {
    if (at(view, row + down, col + right) === "empty" && isCorner(view, row + down, col + right)) opensCorner = true;
    let steps = 1;
    while (at(view, row + steps * down, col + steps * right) === "theirs") steps++;
    if (at(view, row + steps * down, col + steps * right) === "mine") turned += steps - 1;
  }
  if (isCorner(view, row, col)) return turned + 100;
  return opensCorner ? turned - 100 : turned;
}

/** Returns one of view.legal. */
export function act(view: View): Move {
  const worths = view.legal.map((move) => worth(view, move.row, move.col));
  return view.legal[worths.indexOf(Math.max(...worths))];
}
