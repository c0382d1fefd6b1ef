/** @import { AntsFrame, Scene } from "./frame.js" */
import { clamp, seatColour, traceSeat } from "rung/viewer";
import { Colony } from "./colony.js";
import { drawEvents } from "./events.js";
import { Fog } from "./fog.js";
import { atEachImage } from "./frame.js";
import { Terrain } from "./terrain.js";

const FOOD = "#c9e79a";
const BURROW = "#14110d";

/**
 * @param {AntsFrame} first
 * @returns {import("rung/viewer").Drawing<AntsFrame>}
 */
export default function createDrawing(first) {
  const terrain = new Terrain(first);
  const fog = new Fog(first);
  const colony = new Colony(first);
  /** @type {{turn: number, row: number, col: number, owner: number}[]} */
  const ruins = [];

  return {
    size: first.size,
    wraps: true,
    perspective: true,
    turnsPerSecond: 8,
    series: [{ name: "Ants", values: ({ ants, score }) => ants.reduce((counts, ant) => (counts[ant[2]]++, counts), score.map(() => 0)) }],
    toggles: [{ name: "explored", label: "Explored" }],

    add(frame) {
      fog.add(frame);
      for (const [row, col, owner] of frame.razed) ruins.push({ turn: frame.turn, row, col, owner });
    },

    marks: ({ razed }, names) => razed.map(([, , owner, razer]) => ({ seat: razer, text: `${names[razer]} razes a hill of ${names[owner]}` })),

    backdrop: (ctx, scene) => terrain.draw(ctx, scene),

    draw(ctx, scene) {
      const shows = fog.shows(scene);
      fog.draw(ctx, scene);
      for (const { turn, row, col, owner } of ruins) {
        if (turn <= scene.frame.turn && shows(row, col)) drawHill(ctx, scene, row, col, owner, true);
      }
      for (const [row, col, owner] of scene.frame.hills) {
        if (owner === scene.seat || shows(row, col)) drawHill(ctx, scene, row, col, owner, false);
      }
      drawFood(ctx, scene, shows);
      colony.draw(ctx, scene, shows);
      drawEvents(ctx, scene, shows);
    },

    describe(scene, row, col, names) {
      const { ants, hills, food, turn } = scene.frame;
      /** @param {number[]} thing */
      const here = (thing) => thing[0] === row && thing[1] === col;
      const things = [
        ...ants.filter(here).map(([, , owner, id]) => `ant ${id} of ${names[owner]}`),
        ...hills.filter(here).map(([, , owner]) => `hill of ${names[owner]}`),
        ...ruins.filter((ruin) => ruin.turn <= turn && here([ruin.row, ruin.col])).map((ruin) => `hill razed on turn ${ruin.turn}`),
        ...food.filter(here).map(() => "food"),
        ...(terrain.isWater(row, col) ? ["water"] : []),
      ];
      return [`${row}, ${col}`, ...(fog.shows(scene)(row, col) ? things : ["out of sight"])].join(" · ");
    },
  };
}

/**
 * @param {CanvasRenderingContext2D} ctx
 * @param {Scene} scene
 * @param {number} row
 * @param {number} col
 * @param {number} owner
 * @param {boolean} razed
 */
function drawHill(ctx, scene, row, col, owner, razed) {
  const radius = clamp((5 * devicePixelRatio) / scene.scale, 0.72, 2.5);
  ctx.strokeStyle = seatColour(owner);
  ctx.lineJoin = "round";
  ctx.lineWidth = radius * (razed ? 0.14 : 0.22);
  ctx.setLineDash(razed ? [radius * 0.35, radius * 0.3] : []);
  atEachImage(scene, row, col, 2 * radius, (x, y) => {
    ctx.globalAlpha = razed ? 0 : 0.16;
    ctx.fillStyle = seatColour(owner);
    ctx.beginPath();
    ctx.arc(x, y, radius * 1.9, 0, 2 * Math.PI);
    ctx.fill();
    ctx.globalAlpha = razed ? 0.55 : 1;
    ctx.fillStyle = BURROW;
    ctx.beginPath();
    traceSeat(ctx, owner, x, y, radius);
    ctx.fill();
    ctx.stroke();
  });
  ctx.setLineDash([]);
  ctx.globalAlpha = 1;
}

/**
 * Seeds, which swell as they fall and shrink as they are gathered.
 * @param {CanvasRenderingContext2D} ctx
 * @param {Scene} scene
 * @param {(row: number, col: number) => boolean} shows
 */
function drawFood(ctx, scene, shows) {
  const { frame, progress } = scene;
  const cols = frame.size[1];
  /** @type {Map<number, number>} */
  const sizes = new Map();
  for (const [row, col] of (scene.frameAt(frame.turn - 1) ?? frame).food) sizes.set(row * cols + col, 1 - progress);
  for (const [row, col] of frame.food) sizes.set(row * cols + col, (sizes.get(row * cols + col) ?? 0) + progress);

  const length = clamp((1.8 * devicePixelRatio) / scene.scale, 0.27, 0.55);
  ctx.fillStyle = FOOD;
  for (const [cell, size] of sizes) {
    const [row, col] = [Math.floor(cell / cols), cell % cols];
    if (!shows(row, col)) continue;
    atEachImage(scene, row, col, 0.5, (x, y) => {
      ctx.beginPath();
      ctx.ellipse(x, y, size * length, size * length * 0.6, -Math.PI / 4, 0, 2 * Math.PI);
      ctx.fill();
    });
  }
}
