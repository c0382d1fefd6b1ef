/** @import { Player } from "./player.js" */
import { dress, element, iconButton, setText } from "./dom.js";

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const PAN_PX = 60;

/** The row of buttons under the timeline. */
export class Transport {
  #play;
  #counter = element("span", { class: "tb-counter" });
  #speed = element("select", { "aria-label": "Speed", title: "Speed (↑ and ↓)" });
  #player;
  #playing = false;

  /**
   * @param {Player} player
   * @param {HTMLElement} root
   * @param {() => void} onLink
   */
  constructor(player, root, onLink) {
    this.#player = player;
    this.#play = iconButton("play", "Play", () => player.toggle());
    this.#play.classList.add("tb-play");
    const speeds = [...new Set([...SPEEDS, player.speed])].sort((a, b) => a - b);
    this.#speed.append(...speeds.map((speed) => new Option(`${speed}×`, String(speed))));
    this.#speed.addEventListener("change", () => player.setSpeed(Number(this.#speed.value)));
    const extras = element("span", { class: "tb-extras" }, this.#speed, iconButton("link", "Copy a link to this turn", onLink));
    if (document.fullscreenEnabled) extras.append(iconButton("expand", "Full screen", () => toggleFullscreen(root)));
    this.element = element(
      "div",
      { class: "tb-transport" },
      this.#play,
      iconButton("back", "Previous turn", () => player.step(-1)),
      iconButton("forward", "Next turn", () => player.step(1)),
      this.#counter,
      extras,
    );
  }

  show() {
    const { playing, turn, range, speed } = this.#player;
    if (playing !== this.#playing) dress(this.#play, playing ? "pause" : "play", playing ? "Pause" : "Play");
    this.#playing = playing;
    if (this.#speed.value !== String(speed)) this.#speed.value = String(speed);
    setText(this.#counter, `Turn ${turn} / ${range[1]}`);
  }
}

/** @param {HTMLElement} root */
function toggleFullscreen(root) {
  void (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());
}

/**
 * The buttons that float over the board.
 * @param {import("./stage.js").Stage} stage
 * @param {{name: string, label: string}[]} toggles
 * @param {Player} player
 */
export function stageTools(stage, toggles, player) {
  const switches = toggles.map(({ name, label }) => {
    const button = element("button", { type: "button", "aria-pressed": String(player.toggles[name]) }, label);
    button.addEventListener("click", () => (button.ariaPressed = String(player.flip(name))));
    return button;
  });
  return element(
    "div",
    { class: "tb-tools" },
    ...switches,
    iconButton("plus", "Zoom in", () => stage.zoomBy(1.5)),
    iconButton("minus", "Zoom out", () => stage.zoomBy(1 / 1.5)),
    iconButton("fit", "Show the whole board", () => stage.reset()),
  );
}

/**
 * @param {HTMLElement} root
 * @param {Player} player
 * @param {import("./stage.js").Stage | null} stage
 */
export function addKeys(root, player, stage) {
  /** @type {Record<string, (event: KeyboardEvent) => void>} */
  const keys = {
    " ": () => player.toggle(),
    k: () => player.toggle(),
    arrowleft: ({ shiftKey }) => player.step(shiftKey ? -10 : -1),
    arrowright: ({ shiftKey }) => player.step(shiftKey ? 10 : 1),
    arrowup: () => player.setSpeed(SPEEDS.find((speed) => speed > player.speed) ?? player.speed),
    arrowdown: () => player.setSpeed(SPEEDS.findLast((speed) => speed < player.speed) ?? player.speed),
    home: () => player.step(-Infinity),
    end: () => player.step(Infinity),
    "[": () => player.skipToMark(-1),
    "]": () => player.skipToMark(1),
    "+": () => stage?.zoomBy(1.5),
    "=": () => stage?.zoomBy(1.5),
    "-": () => stage?.zoomBy(1 / 1.5),
    0: () => stage?.reset(),
    w: () => stage?.pan(0, PAN_PX),
    a: () => stage?.pan(PAN_PX, 0),
    s: () => stage?.pan(0, -PAN_PX),
    d: () => stage?.pan(-PAN_PX, 0),
    f: () => document.fullscreenEnabled && toggleFullscreen(root),
  };
  for (let seat = 0; seat < 9; seat++) keys[seat + 1] = () => player.pickSeat(seat);

  root.addEventListener("keydown", (event) => {
    const act = keys[event.key.toLowerCase()];
    const taken = event.target instanceof HTMLSelectElement || (event.key === " " && event.target instanceof HTMLButtonElement);
    if (!act || taken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(event);
  });
}
