// Liar's dice for two. A bid says that at least `count` of all the dice show `face`.

/** Stirs the whole seed into 128 bits: a smaller state could be guessed from one's own dice. */
function seedRandom(seed) {
  const random = [1, 2, 3, 4];
  for (let i = 0; i < seed.length + 16; i++) {
    random[i % 3] ^= seed.charCodeAt(i) || 0;
    draw(random);
  }
  return random;
}

/** Advances a small fast counting generator (sfc32) and returns 32 bits. */
function draw(random) {
  const [a, b, c, counter] = random;
  const drawn = (a + b + counter) | 0;
  random.splice(0, 4, b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + drawn) | 0, (counter + 1) | 0);
  return drawn >>> 0;
}

const roll = (random, count) => Array.from({ length: count }, () => 1 + (draw(random) % 6));
const loserOf = (state) => state.hands.findIndex((hand) => hand.length === 0);

function moves({ hands, bid }) {
  const list = bid ? [{ type: "call", label: "Call" }] : [];
  for (let count = bid?.count ?? 1; count <= hands.flat().length; count++) {
    for (let face = count === bid?.count ? bid.face + 1 : 1; face <= 6; face++) {
      list.push({ type: "bid", label: `Bid ${count} × ${face}`, count, face });
    }
  }
  return list;
}

/** Everything but the dice and the generator. */
const table = ({ seats, hands, mover, bid, shown }) => ({ seats, diceLeft: hands.map((hand) => hand.length), mover, bid, shown });

const dealt = (state) =>
  state.seats.map((audienceId, i) => ({ type: "bluff.dealt", visibility: "seat", audienceId, payload: { dice: state.hands[i] } }));

globalThis.arcadeGame = {
  initialize({ seed, roster }) {
    const random = seedRandom(seed);
    return { seats: roster.map((seat) => seat.seatId), hands: [roll(random, 3), roll(random, 3)], random, mover: 0, bid: null, shown: null };
  },

  validateAction(state, action, { seatId }) {
    if (seatId !== state.seats[state.mover]) return "It is not your turn.";
    const listed = moves(state).some((move) => move.type === action?.type && move.count === action.count && move.face === action.face);
    return listed ? null : "Raise the bid, or call it.";
  },

  applyAction(state, { type, count, face }, { seatId }) {
    if (type === "bid") {
      Object.assign(state, { bid: { count, face }, mover: 1 - state.mover });
      return { state, events: [{ type: "bluff.bid", visibility: "public", payload: { seatId, count, face } }] };
    }
    const { hands, bid } = state;
    const truthful = hands.flat().filter((die) => die === bid.face).length >= bid.count;
    const loser = truthful ? state.mover : 1 - state.mover;
    Object.assign(state, { shown: { hands, bid, loser }, bid: null, mover: loser });
    state.hands = hands.map((hand, i) => roll(state.random, hand.length - Number(i === loser)));
    return { state, events: [{ type: "bluff.called", visibility: "public", payload: state.shown }, ...dealt(state)] };
  },

  observe(state, seatId) {
    const me = state.seats.indexOf(seatId);
    const reward = state.shown && !state.bid ? (state.shown.loser === me ? -1 : 1) : 0;
    return {
      visibleState: { ...table(state), me, dice: state.hands[me] },
      legalActions: state.mover === me && loserOf(state) < 0 ? moves(state) : [],
      feedback: { reward, summary: `You have ${state.hands[me].length} dice to ${state.hands[1 - me].length}.` },
    };
  },

  spectate: table,

  result: (state) => (loserOf(state) < 0 ? null : { outcome: "win", winnerSeatId: state.seats[1 - loserOf(state)] }),
};
