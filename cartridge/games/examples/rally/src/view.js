const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
const KEYS = { ArrowUp: "up", w: "up", ArrowDown: "down", s: "down" };
let latest = null;

// The server sends 15 states a second. Between them, the ball is drawn flying on.
function draw(now) {
  requestAnimationFrame(draw);
  if (!latest) return;
  const { ball, paddles } = latest.state;
  const ahead = latest.moving ? Math.min(0.1, (now - latest.at) / 1000) : 0;
  pen.clearRect(0, 0, 800, 500);
  pen.fillStyle = "#39424f";
  for (let y = 10; y < 500; y += 40) pen.fillRect(398, y, 4, 20);
  paddles.forEach(({ y, intent }, side) => {
    pen.fillStyle = side ? "#4fb3d9" : "#f2b134";
    pen.fillRect(side ? 776 : 12, y + intent * 360 * ahead - 55, 12, 110);
  });
  pen.fillStyle = "#e8ecf2";
  pen.fillRect(ball.x + ball.vx * ahead - 7, ball.y + ball.vy * ahead - 7, 14, 14);
}
requestAnimationFrame(draw);

const steer = (id) => window.arcade.submit({ id });
addEventListener("keydown", (event) => {
  if (!KEYS[event.key]) return;
  event.preventDefault();
  if (!event.repeat) steer(KEYS[event.key]);
});
addEventListener("keyup", (event) => KEYS[event.key] && steer("stop"));
canvas.addEventListener("pointerdown", (event) => {
  window.focus();
  steer(event.offsetY < canvas.clientHeight / 2 ? "up" : "down");
});
addEventListener("pointerup", () => steer("stop"));

window.arcade = {
  render(state, { match, inputEnabled }) {
    latest = { state, at: performance.now(), moving: match?.status === "running" };
    const hint = inputEnabled ? ` · You are ${state.me ? "blue" : "gold"}: hold ↑ or ↓` : "";
    document.getElementById("status").textContent = `${state.scores[0]} – ${state.scores[1]}${hint}`;
  },
};
