import { seatColour } from "rung/viewer";

/** @typedef {{turn: number, fruit: number[], picks: number[]}} Frame */

/**
 * Each tree is a column, with its fruit above and its pickers below. One unit of the canvas is one cell.
 * @param {Frame} first
 * @returns {import("rung/viewer").Drawing<Frame>}
 */
export default (first) => ({
  size: [3, first.fruit.length],
  turnsPerSecond: 2,
  draw(ctx, { frame }) {
    /** @type {(colour: string, x: number, y: number, radius: number) => void} */
    const disc = (colour, x, y, radius) => {
      ctx.fillStyle = colour;
      ctx.beginPath();
      ctx.arc(x, y, radius, 0, 2 * Math.PI);
      ctx.fill();
    };
    frame.fruit.forEach((count, tree) => {
      ctx.fillStyle = "#6b4a2f";
      ctx.fillRect(tree + 0.45, 1.2, 0.1, 0.8);
      disc("#2c6e3f", tree + 0.5, 1, 0.46);
      for (let i = 0; i < count; i++) {
        disc("#ff6b57", tree + 0.28 + 0.22 * (i % 3), 1.22 - 0.22 * Math.floor(i / 3), 0.08);
      }
    });
    frame.picks.forEach((tree, seat) => {
      if (tree >= 0) disc(seatColour(seat), tree + (seat + 1) / (frame.picks.length + 1), 2.25, 0.1);
    });
  },
});
