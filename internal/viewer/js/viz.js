// The entry point of every viz.js: the player, bound to one game's drawing.

/** @import { Frame } from "./api.js" */
/** @import { Options } from "./player.js" */
/** @import { Envelope } from "./replay.js" */
import { engine } from "rung/built";
import createDrawing from "rung/drawing";
import { clamp } from "./api.js";
import { element, messageOf } from "./dom.js";
import css from "./player.css";
import { Player } from "./player.js";
import { Reel } from "./reel.js";
import { readReplay } from "./replay.js";
import { openSource } from "./source.js";

export { optsFromHash } from "./link.js";

export const meta = { gameId: engine.game, abiVersion: 1, engineDigest: engine.engine_digest };

const styles = new CSSStyleSheet();
styles.replaceSync(css);

/**
 * Shows a match inside target, and resolves once its first frame is drawn. If
 * it cannot be shown, the viewer says why in its place and the promise rejects.
 * @param {Element | string} target
 * @param {Envelope | string | URL | null} replay Null along with the option `frame` or `board`.
 * @param {Options} [options]
 */
export async function mount(target, replay, options = {}) {
  const root = openRoot(target, options);
  let reel;
  try {
    const read = await readReplay(replay ?? { map: options.board, turns: options.frame?.turn ?? 0 });
    const source = options.frame ? still(options.frame) : await openSource(read, options);
    reel = new Reel(source, Math.min(lastTurn(read.envelope), Math.max(0, Math.floor(options.to ?? Infinity))));
    const wanted = options.frame?.turn ?? Math.floor(Math.max(options.turn ?? 0, options.from ?? 0));
    const opening = await reel.peek(clamp(wanted, 0, reel.last));
    if (options.frame) reel.loaded = reel.last;
    const player = new Player(root, reel, opening, createDrawing(opening), read.envelope, options);
    player.warn(source.warning);
    return player;
  } catch (error) {
    reel?.close();
    root.replaceChildren(element("p", { class: "tb-state", role: "alert" }, element("b", {}, "This cannot be shown"), messageOf(error)));
    throw error;
  }
}

/**
 * Shows a board as it stands at turn zero.
 * @param {Element | string} target
 * @param {unknown} board
 * @param {Options & {maxHeight?: number}} [options]
 */
export function mountMap(target, board, options = {}) {
  return mount(target, null, { tier: "thumb", height: options.maxHeight, ...options, board });
}

/**
 * Decodes a whole match.
 * @param {Envelope | string | URL} replay
 * @param {Options} [options]
 */
export async function allFrames(replay, options = {}) {
  const read = await readReplay(replay);
  const reel = new Reel(await openSource(read, options), lastTurn(read.envelope));
  await reel.load(() => {});
  return reel.frames;
}

/**
 * Decodes one turn.
 * @param {Envelope | string | URL} replay
 * @param {number} turn
 * @param {Options} [options]
 */
export async function frameAt(replay, turn, options = {}) {
  const reel = new Reel(await openSource(await readReplay(replay), options), turn);
  return reel.peek(turn).finally(() => reel.close());
}

/** @param {Envelope} envelope */
function lastTurn({ turns, deltas }) {
  return turns ?? deltas?.length ?? 0;
}

/**
 * @param {Frame} frame
 * @returns {import("./source.js").Source}
 */
function still(frame) {
  return { read: async () => JSON.stringify({ frames: [frame] }), pageEnd: (from) => from, close() {}, warning: "" };
}

/**
 * @param {Element | string} target
 * @param {Options} options
 */
function openRoot(target, { tier = "stage", chrome = "hover", theme, height, stageHeight }) {
  const host = typeof target === "string" ? document.querySelector(target) : target;
  if (!host) throw new Error(`No element matches ${target}.`);
  const scope = host.getRootNode();
  const { adoptedStyleSheets } = scope instanceof ShadowRoot ? scope : document;
  if (!adoptedStyleSheets.includes(styles)) adoptedStyleSheets.push(styles);

  const root = element(
    "div",
    { class: "tb-viz", role: "group", "aria-label": "Match viewer", "data-tier": tier, "data-chrome": chrome },
    element("p", { class: "tb-state", role: "status" }, "Loading…"),
  );
  const pageScheme = getComputedStyle(host).colorScheme;
  const scheme = theme ?? (pageScheme === "light" || pageScheme === "dark" ? pageScheme : null);
  if (scheme) root.dataset.theme = scheme;
  /** @param {number | string} length */
  const asCSS = (length) => (typeof length === "number" ? `${length}px` : length);
  if (stageHeight) root.style.setProperty("--stage-height", asCSS(stageHeight));
  else if (height) root.style.height = asCSS(height);
  root.classList.toggle("tb-sized", Boolean(height && !stageHeight));
  host.append(root);
  return root;
}
