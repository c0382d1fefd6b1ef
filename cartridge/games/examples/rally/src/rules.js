// Two paddles and a ball. An action only records which way a seat wants to go;
// the clock does the moving. Distances are in court units and speeds per second.

const WIDTH = 800;
const HEIGHT = 500;
const PADDLE_X = [30, WIDTH - 30];
const REACH = 55;
const PADDLE_SPEED = 360;
const INTENT = { up: -1, down: 1, stop: 0 };

const ACTIONS = [
  { id: "stop", label: "Stop" },
  { id: "up", label: "Up", control: { mode: "hold", releaseActionId: "stop" } },
  { id: "down", label: "Down", control: { mode: "hold", releaseActionId: "stop" } },
];

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function serve(state, toward) {
  state.random = (Math.imul(state.random, 1664525) + 1013904223) >>> 0;
  const slant = 80 + ((state.random >>> 8) % 100);
  state.ball = { x: WIDTH / 2, y: HEIGHT / 2, vx: toward ? 320 : -320, vy: state.random >>> 31 ? slant : -slant };
}

/** Moves the ball, and returns the seat that missed it, if one did. */
function fly({ ball, paddles }, seconds) {
  const side = ball.vx < 0 ? 0 : 1;
  const before = ball.x - PADDLE_X[side];
  ball.x += ball.vx * seconds;
  ball.y += ball.vy * seconds;
  if (ball.y < 0 || ball.y > HEIGHT) [ball.y, ball.vy] = [clamp(ball.y, 0, HEIGHT), -ball.vy];
  const offset = ball.y - paddles[side].y;
  if (before * (ball.x - PADDLE_X[side]) <= 0 && Math.abs(offset) <= REACH) {
    Object.assign(ball, { x: PADDLE_X[side], vx: -ball.vx * 1.08, vy: ball.vy + 3 * offset });
  }
  return ball.x < 0 || ball.x > WIDTH ? side : null;
}

const court = ({ ball, paddles, scores }) => ({ ball, paddles, scores });

globalThis.arcadeGame = {
  initialize({ seed, roster, configuration }) {
    const state = {
      seats: roster.map((seat) => seat.seatId),
      paddles: roster.map(() => ({ y: HEIGHT / 2, intent: 0 })),
      scores: [0, 0],
      points: configuration.points ?? 3,
      random: [...seed].reduce((hash, letter) => (Math.imul(hash, 31) + letter.charCodeAt(0)) >>> 0, 0),
    };
    serve(state, 0);
    return state;
  },

  validateAction: (state, action) => (ACTIONS.some(({ id }) => id === action?.id) ? null : "The actions are up, down and stop."),

  applyAction(state, { id }, { seatId }) {
    state.paddles[state.seats.indexOf(seatId)].intent = INTENT[id];
    return { state };
  },

  tick(state, { deltaMs }) {
    const seconds = deltaMs / 1000;
    for (const paddle of state.paddles) paddle.y = clamp(paddle.y + paddle.intent * PADDLE_SPEED * seconds, REACH, HEIGHT - REACH);
    const missed = fly(state, seconds);
    if (missed === null) return { state };
    state.scores[1 - missed]++;
    serve(state, missed);
    return { state, events: [{ type: "rally.point", visibility: "public", payload: { scores: state.scores } }] };
  },

  observe(state, seatId) {
    const me = state.seats.indexOf(seatId);
    const ballBelow = Math.round(state.ball.y - state.paddles[me].y);
    const inReach = Math.abs(ballBelow) <= REACH;
    return {
      visibleState: { ...court(state), me, ballBelow },
      legalActions: ACTIONS,
      feedback: { reward: inReach ? 0.1 : -0.1, summary: inReach ? "Level with the ball." : "The ball is out of reach." },
    };
  },

  spectate: court,

  result({ seats, scores, points }) {
    const winner = scores.findIndex((score) => score >= points);
    if (winner < 0) return null;
    const standings = seats.map((seatId, i) => ({ seatId, rank: i === winner ? 1 : 2, score: scores[i] }));
    return { outcome: "win", winnerSeatId: seats[winner], standings };
  },
};
