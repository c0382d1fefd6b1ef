/** @import { Frame, Series } from "./api.js" */
import { seatColour, traceSeat } from "./api.js";
import { context, element, setText } from "./dom.js";

/** @typedef {{name: string, by?: string, strikes: number[]}} Seat */

/** @param {number} seat */
function swatch(seat) {
  const canvas = element("canvas", { width: "48", height: "48", class: "tb-swatch", "aria-hidden": "true" });
  const ctx = context(canvas);
  traceSeat(ctx, seat, 24, 24, 12);
  ctx.fillStyle = seatColour(seat);
  ctx.fill();
  return canvas;
}

/** The strip that names each seat and shows how it stands. */
export class SeatStrip {
  element = element("div", { class: "tb-seats", role: "group", "aria-label": "Seats" });
  #chips;
  #series;

  /**
   * @param {Seat[]} seats
   * @param {Series[]} series
   * @param {((seat: number) => void) | null} onPick Null where a seat has no view of its own.
   */
  constructor(seats, series, onPick) {
    this.#series = series;
    this.element.classList.toggle("tb-crowded", seats.length > 4);
    this.#chips = seats.map(({ name, by, strikes }, seat) => {
      const detail = element("span", { class: "tb-detail" });
      const score = element("b", { class: "tb-score" });
      const chip = element(
        onPick ? "button" : "div",
        { class: "tb-seat", title: (by ? `${name} by ${by}` : name) + (onPick ? `: see what it sees (${seat + 1})` : "") },
        swatch(seat),
        element("span", { class: "tb-name" }, name),
        detail,
        score,
      );
      if (onPick) chip.addEventListener("click", () => onPick(seat));
      this.element.append(chip);
      return { chip, detail, score, strikes, by };
    });
  }

  /**
   * @param {Frame} frame
   * @param {number | null} picked
   */
  show(frame, picked) {
    const figures = this.#series.map(({ name, values }) => ({ name: name.toLowerCase(), bySeat: values(frame) }));
    this.#chips.forEach(({ chip, detail, score, strikes, by }, seat) => {
      const parts = figures.map(({ name, bySeat }) => `${name} ${bySeat[seat] ?? 0}`);
      const struck = strikes.filter((turn) => turn <= frame.turn).length;
      if (struck) parts.push(`strikes ${struck}`);
      if (by) parts.push(by);
      setText(detail, parts.join(" · "));
      setText(score, String(frame.score?.[seat] ?? ""));
      if (chip instanceof HTMLButtonElement) chip.ariaPressed = String(seat === picked);
    });
  }
}
