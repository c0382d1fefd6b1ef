// Shows a live game: in its own presentation, in its cartridge's viewer, or as data.

import { make, redraw } from "./arcade-dom.js";

/**
 * @typedef {object} Scene
 * @property {any} state The seat's visible state, or the public one.
 * @property {import("./arcade-sdk.js").Observation} [observation]
 * @property {import("./arcade-sdk.js").Match} match
 * @property {boolean} inputEnabled
 */

/**
 * Puts a game's own page in a sandboxed frame, and speaks the bridge with it.
 * @param {HTMLElement} stage @param {string} url @param {string} title @param {import("./arcade-controls.js").Controls} controls
 * @returns {(scene: Scene) => void}
 */
export function presentation(stage, url, title, controls) {
  const frame = make("iframe", { title });
  frame.sandbox.add("allow-scripts", "allow-pointer-lock");
  frame.src = url;
  /** @type {Scene | null} */
  let latest = null;
  const send = () => {
    const mode = latest?.observation ? "control" : "spectate";
    if (latest) frame.contentWindow?.postMessage({ type: "arcade.authoritative-state", ...latest, mode, controllerKind: "human" }, "*");
  };
  frame.onload = send;
  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (data?.type === "arcade.action" && latest?.inputEnabled) controls.play(data.action, "frame");
    if (data?.type === "arcade.release-input") controls.letGo("frame");
  });
  stage.replaceChildren(frame);
  return (scene) => {
    if (scene.inputEnabled && !latest?.inputEnabled) frame.focus();
    latest = scene;
    send();
  };
}

/** A viewer takes this long to draw, and the one before stays beneath it meanwhile. */
const DRAWING_MS = 700;

/**
 * Draws a cartridge's public frames with its viewer. A game with fog has none,
 * so its seat is shown its view as data.
 * @param {HTMLElement} stage @param {string} module @param {() => Promise<any>} publicState
 * @returns {(scene: Scene) => void}
 */
export function cartridge(stage, module, publicState) {
  /** @type {Scene | null} */
  let next = null;
  let busy = false;
  let shown = "";
  async function draw() {
    for (busy = true; next; await new Promise((resolve) => setTimeout(resolve, DRAWING_MS))) {
      const { state, observation, match } = next;
      next = null;
      const frame = observation ? await publicState().catch(() => null) : state;
      if (!frame?.score) {
        redraw(stage, state, () => [make("pre", { tabIndex: 0 }, asLines(state))]);
      } else if (shown !== JSON.stringify(frame)) {
        shown = JSON.stringify(frame);
        const viewer = document.createElement("rung-viewer");
        const labels = match.seats.map((seat, i) => ({ seat: i, name: seat.controllerId ?? seat.label }));
        Object.assign(viewer.dataset, { page: "/viewer/frame", label: "The board", module, options: JSON.stringify({ tier: "tile", frame, labels }) });
        while (stage.children.length > 1) stage.firstElementChild?.remove();
        stage.append(viewer);
      }
    }
    busy = false;
  }
  return (scene) => {
    next = scene;
    if (!busy) void draw();
  };
}

/** @param {any} state */
const asLines = (state) => Object.entries(state ?? {}).map(([key, value]) => `${key}: ${JSON.stringify(value)}`).join("\n");
