// Dots and boxes. The board is a grid of SIDE by SIDE cells: dots where row and
// column are both even, boxes where both are odd, and lines elsewhere. A cell
// holds the index of the seat that took it, or null.

const SIDE = 7;
const BOXES = 9;

const isLine = (cell) => cell % 2 === 1;
const isBox = (cell) => cell % 2 === 0 && Math.floor(cell / SIDE) % 2 === 1;
const around = (cell) => [cell - SIDE, cell - 1, cell + 1, cell + SIDE].filter((near) => near >= 0 && near < SIDE * SIDE);
const sidesDrawn = (cells, box) => around(box).filter((line) => cells[line] !== null).length;
const isOver = (state) => state.scores[0] + state.scores[1] === BOXES;

globalThis.arcadeGame = {
  initialize: ({ roster }) => ({
    seats: roster.map((seat) => seat.seatId),
    cells: Array(SIDE * SIDE).fill(null),
    scores: [0, 0],
    mover: 0,
    lastMove: null,
  }),

  validateAction(state, action, { seatId }) {
    if (seatId !== state.seats[state.mover]) return "It is not your turn.";
    const free = Number.isInteger(action?.line) && isLine(action.line) && state.cells[action.line] === null;
    return free ? null : "That is not a free line.";
  },

  applyAction(state, { line }, { seatId }) {
    state.cells[line] = state.mover;
    const closed = around(line).filter((cell) => isBox(cell) && sidesDrawn(state.cells, cell) === 4);
    for (const box of closed) state.cells[box] = state.mover;
    state.scores[state.mover] += closed.length;
    state.lastMove = { seat: state.mover, closed: closed.length };
    if (closed.length === 0) state.mover = 1 - state.mover;
    return { state, events: [{ type: "boxes.line", visibility: "public", payload: { seatId, line, closed } }] };
  },

  observe(state, seatId) {
    const me = state.seats.indexOf(seatId);
    const free = state.mover === me ? [...state.cells.keys()].filter((cell) => isLine(cell) && state.cells[cell] === null) : [];
    // Actions with one label share a name, so a script can weigh them all at once.
    const legalActions = free.map((line) => {
      const sides = Math.max(...around(line).filter(isBox).map((box) => sidesDrawn(state.cells, box)));
      return { label: sides === 3 ? "Close" : sides === 2 ? "Offer" : "Draw", line };
    });
    const reward = (state.lastMove?.closed ?? 0) * (state.lastMove?.seat === me ? 1 : -1);
    return {
      visibleState: { ...state, me },
      legalActions,
      feedback: { reward, summary: `You have ${state.scores[me]} boxes to ${state.scores[1 - me]}.` },
    };
  },

  spectate: (state) => state,

  result(state) {
    if (!isOver(state)) return null;
    const winner = state.scores[0] > state.scores[1] ? 0 : 1;
    const standings = state.seats.map((seatId, i) => ({ seatId, rank: i === winner ? 1 : 2, score: state.scores[i] }));
    return { outcome: "win", winnerSeatId: state.seats[winner], standings };
  },
};
