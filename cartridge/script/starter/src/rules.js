// The rules run on the server, afresh for every call: keep everything in the state.

const takes = (state) => [1, 2, 3].filter((count) => count <= state.stones);

globalThis.arcadeGame = {
  // All chance must come from the seed.
  initialize({ seed, roster }) {
    const extra = [...seed].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % 8;
    return { seats: roster.map((seat) => seat.seatId), stones: 13 + extra, mover: 0 };
  },

  // Return null to accept an action, or the reason not to. It may be any JSON.
  validateAction(state, action, { seatId }) {
    if (seatId !== state.seats[state.mover]) return "It is not your turn.";
    return takes(state).includes(action?.take) ? null : "Take one, two or three stones.";
  },

  applyAction(state, action, { seatId }) {
    return {
      state: { ...state, stones: state.stones - action.take, mover: 1 - state.mover },
      events: [{ type: "stones.taken", visibility: "public", payload: { seatId, count: action.take } }],
    };
  },

  // What one seat may know and do. Agents learn from the feedback.
  observe(state, seatId) {
    const toMove = seatId === state.seats[state.mover];
    return {
      visibleState: { stones: state.stones, toMove },
      legalActions: toMove ? takes(state).map((take) => ({ label: `Take ${take}`, take })) : [],
      feedback: { reward: 0, summary: `${state.stones} stones are left.` },
    };
  },

  // What anyone may know.
  spectate: (state) => ({ stones: state.stones }),

  result: (state) => (state.stones > 0 ? null : { outcome: "win", winnerSeatId: state.seats[1 - state.mover] }),
};
