// What a game's viewer.js imports as "rung/viewer".

/**
 * One position, as the cartridge's replay-decode wrote it.
 * @typedef {{turn: number, done?: boolean, score?: number[], ranks?: number[]}} Frame
 */

/**
 * What there is to draw at one instant.
 * @template {Frame} [F=Frame]
 * @typedef {object} Scene
 * @property {F} frame The turn on show.
 * @property {number} progress How far the move into that turn has come: above 0, and 1 at rest.
 * @property {(turn: number) => F | undefined} frameAt Any other turn, if it has loaded.
 * @property {number | null} seat The seat through whose eyes the user looks.
 * @property {Record<string, boolean>} toggles
 * @property {number} scale Device pixels to a cell.
 * @property {{top: number, left: number, bottom: number, right: number}} visible The cells in view.
 */

/**
 * How a game looks. The default export of viewer.js makes one from the first
 * frame on show. The canvas has one unit to a cell, x by column and y by row.
 * @template {Frame} [F=Frame]
 * @typedef {object} Drawing
 * @property {[number, number]} size Rows and columns.
 * @property {(ctx: CanvasRenderingContext2D, scene: Scene<F>) => void} draw
 * @property {(ctx: CanvasRenderingContext2D, scene: Scene<F>) => void} [backdrop] What never changes; drawn only when the camera moves.
 * @property {(frame: F) => void} [add] Sees every frame once, in order from turn 0.
 * @property {boolean} [wraps] Whether opposite edges meet.
 * @property {boolean} [perspective] Whether `draw` honours `scene.seat`.
 * @property {number} [turnsPerSecond] At speed 1. Default 4.
 * @property {Series<F>[]} [series] Graphed on the timeline above the score, and shown by each seat's name.
 * @property {{name: string, label: string}[]} [toggles] Each is a button, and an option of `mount`.
 * @property {(frame: F, names: string[]) => Mark[]} [marks] What in this frame is worth finding again.
 * @property {(scene: Scene<F>, row: number, col: number, names: string[]) => string} [describe] What is under the pointer.
 */

/**
 * @template {Frame} [F=Frame]
 * @typedef {{name: string, values: (frame: F) => number[]}} Series
 */

/** @typedef {{seat: number, text: string}} Mark */

// Okabe and Ito's hues, brightened for a dark board and deepened for a light page.
const ON_DARK = ["#ffb02e", "#5cbcf6", "#f08fc7", "#2fd3a2", "#f5ee7a", "#8f8bff", "#f4653e", "#eef1f4"];
const ON_LIGHT = ["#b87400", "#1683c7", "#c24d92", "#00896a", "#8f8700", "#5a52e0", "#cf3f16", "#5d6672"];

/**
 * A seat's colour. Colours repeat after eight seats, each time with another shape.
 * @param {number} seat
 * @param {"dark" | "light"} [ground] What it is drawn on.
 */
export function seatColour(seat, ground = "dark") {
  return (ground === "dark" ? ON_DARK : ON_LIGHT)[seat % ON_DARK.length];
}

/**
 * The corners of a regular polygon, or with `dent` of a star.
 * @param {number} corners
 * @param {number} radius
 * @param {number} turn The share of a full turn by which it is rotated.
 * @param {number} [dent] The radius of every other corner.
 */
function polygon(corners, radius, turn, dent = radius) {
  return Array.from({ length: corners }, (_, i) => {
    const angle = 2 * Math.PI * (i / corners + turn);
    const reach = i % 2 ? dent : radius;
    return [reach * Math.sin(angle), -reach * Math.cos(angle)];
  });
}

const SHAPES = [
  polygon(24, 1, 0),
  polygon(4, 1.25, 1 / 8),
  polygon(4, 1.25, 0),
  polygon(3, 1.3, 0),
  polygon(3, 1.3, 1 / 2),
  polygon(6, 1.1, 0),
  polygon(8, 1.45, 1 / 8, 0.6),
  polygon(10, 1.35, 0, 0.65),
];

/**
 * Adds a seat's shape to the path, so that colour alone never tells seats apart.
 * @param {CanvasPath} path
 * @param {number} seat
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function traceSeat(path, seat, x, y, radius) {
  const corners = SHAPES[(seat + Math.floor(seat / SHAPES.length)) % SHAPES.length];
  corners.forEach(([dx, dy], i) => path[i ? "lineTo" : "moveTo"](x + dx * radius, y + dy * radius));
  path.closePath();
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}
