// The viewer of a game that brings none: each frame's fields, laid out to be
// read, with those that the last turn changed picked out.

import { element } from "./dom.js";

const SHOWN_ELSEWHERE = ["turn", "done", "score", "ranks"];
const MOST_CHARACTERS = 6000;

/**
 * Lists of one length, or strings of one length, line up as a grid.
 * @param {unknown} value
 */
function layOut(value) {
  if (typeof value === "string") return value;
  const rows = Array.isArray(value) ? value : [];
  const even = rows.length > 1 && rows.length <= 64 && rows.every((row) => row?.length > 2 && row.length === rows[0].length);
  if (even && rows.every((row) => typeof row === "string")) return rows.join("\n");
  if (even && rows.every(Array.isArray)) {
    const cells = rows.map((row) => row.map((cell) => JSON.stringify(cell)));
    const width = cells.flat().reduce((widest, cell) => Math.max(widest, cell.length), 0);
    return cells.map((row) => row.map((cell) => cell.padStart(width)).join(" ")).join("\n");
  }
  return JSON.stringify(value).replaceAll(",", ", ");
}

/** @returns {import("./player.js").Sheet} */
export default function createSheet() {
  const list = element("dl");
  /** @type {object | undefined} */
  let shown;
  return {
    element: element("div", { class: "tb-sheet", tabindex: "0", role: "group", "aria-label": "The position" }, list),
    turnsPerSecond: 2,
    show({ frame, frameAt }) {
      if (frame === shown) return;
      shown = frame;
      /** @type {Record<string, unknown>} */
      const before = frameAt(frame.turn - 1) ?? frame;
      const fields = Object.entries(frame).filter(([name]) => !SHOWN_ELSEWHERE.includes(name));
      list.replaceChildren(
        ...fields.flatMap(([name, value]) => {
          const changed = JSON.stringify(value) !== JSON.stringify(before[name]);
          const text = layOut(value);
          return [
            element("dt", changed ? { class: "tb-changed" } : {}, Array.isArray(value) ? `${name} (${value.length})` : name),
            element("dd", {}, text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text),
          ];
        }),
      );
    },
  };
}
