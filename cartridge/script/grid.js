// The rules of the grid form: marks in a row. The packer declares `grid` before them.
/* global grid */

const { boardSize, winLength, marks } = grid;
const directions = [[0, 1], [1, 0], [1, 1], [1, -1]];
const isOver = (state) => state.winnerSeatId !== null || state.draw;
const markOf = (state, seatId) => marks[state.seats.indexOf(seatId)];

function makesLine(board, cell) {
  const run = (down, across) => {
    let length = 0;
    let [row, col] = [Math.floor(cell / boardSize) + down, (cell % boardSize) + across];
    for (; col >= 0 && col < boardSize && board[row * boardSize + col] === board[cell]; row += down, col += across) length++;
    return length;
  };
  return directions.some(([down, across]) => 1 + run(down, across) + run(-down, -across) >= winLength);
}

globalThis.arcadeGame = {
  initialize({ roster }) {
    const seats = roster.map((seat) => seat.seatId);
    return { board: Array(boardSize ** 2).fill(null), seats, currentSeatId: seats[0], turn: 1, winnerSeatId: null, draw: false };
  },

  validateAction(state, action, { seatId }) {
    if (action?.type !== "place" || !Number.isInteger(action.cell) || Object.keys(action).length !== 2) {
      return { code: "INVALID_SCHEMA", detail: 'An action is {"type": "place", "cell": <number>}.' };
    }
    if (seatId !== state.currentSeatId) return "It is not this seat's turn.";
    return state.board[action.cell] === null ? null : "That cell is taken, or off the board.";
  },

  applyAction(state, { cell }, { seatId }) {
    const mark = markOf(state, seatId);
    /** @type {object[]} */
    const events = [{ type: "game.move", visibility: "public", payload: { seatId, mark, cell } }];
    state.board[cell] = mark;
    state.turn++;
    if (makesLine(state.board, cell)) {
      state.winnerSeatId = seatId;
      events.push({ type: "game.won", visibility: "public", payload: { winnerSeatId: seatId } });
    } else if (state.board.includes(null)) {
      state.currentSeatId = state.seats.find((id) => id !== seatId);
    } else {
      state.draw = true;
      events.push({ type: "game.draw", visibility: "public", payload: {} });
    }
    return { state, events };
  },

  observe(state, seatId) {
    const toMove = !isOver(state) && state.currentSeatId === seatId;
    const outcome = state.draw ? "draw" : !isOver(state) ? "in-progress" : state.winnerSeatId === seatId ? "win" : "loss";
    return {
      visibleState: state,
      legalActions: toMove ? state.board.flatMap((mark, cell) => (mark === null ? [{ type: "place", cell }] : [])) : [],
      feedback: { objective: `Place ${winLength} marks in a line.`, yourMark: markOf(state, seatId), outcome },
    };
  },

  spectate: (state) => state,

  result(state) {
    if (state.draw) return { outcome: "draw" };
    return state.winnerSeatId === null ? null : { outcome: "win", winnerSeatId: state.winnerSeatId };
  },
};
