/** @import { AntsFrame, Scene } from "./frame.js" */
import { clamp } from "rung/viewer";
import { atEachImage, offset } from "./frame.js";
import { Sprites } from "./sprites.js";

/**
 * One ant's part in one turn.
 * @typedef {{row: number, col: number, seat: number, down: number, across: number, heading: number, born: boolean, dies: boolean}} Walk
 */

/** The ants, each walking from where the last frame left it. */
export class Colony {
  #sprites = new Sprites();
  /** @type {{frame?: AntsFrame, before?: AntsFrame, walks: Walk[]}} */
  #turn = { walks: [] };
  /** @type {number[][]} By seat and id, the way an ant last walked on screen. */
  #headings;

  /** @param {AntsFrame} frame */
  constructor({ score }) {
    this.#headings = score.map(() => []);
  }

  /** @param {Scene} scene */
  #walks({ frame, frameAt }) {
    const before = frameAt(frame.turn - 1);
    if (frame === this.#turn.frame && before === this.#turn.before) return this.#turn.walks;
    const seats = frame.score.length;
    const origins = new Map(before?.ants.map((ant) => [ant[3] * seats + ant[2], ant]));
    const walks = [...frame.ants, ...frame.deaths.map((death) => death.ant)].map(([row, col, seat, id], i) => {
      const origin = origins.get(id * seats + seat);
      const down = origin ? offset(origin[0], row, frame.size[0]) : 0;
      const across = origin ? offset(origin[1], col, frame.size[1]) : 0;
      if (down || across) this.#headings[seat][id] = down ? 1 + down : 2 - across;
      return { row, col, seat, down, across, heading: this.#headings[seat][id] ?? 0, born: !origin, dies: i >= frame.ants.length };
    });
    this.#turn = { frame, before, walks };
    return walks;
  }

  /**
   * @param {CanvasRenderingContext2D} ctx
   * @param {Scene} scene
   * @param {(row: number, col: number) => boolean} shows
   */
  draw(ctx, scene, shows) {
    const { progress, scale } = scene;
    const toGo = 1 - progress;
    const stride = Math.floor(progress * 4) % 2;
    // Stamping on whole pixels is several times cheaper where there is no graphics card.
    const { e: left, f: top } = ctx.getTransform();
    ctx.save();
    ctx.resetTransform();
    for (const { row, col, seat, down, across, heading, born, dies } of this.#walks(scene)) {
      if (seat !== scene.seat && !shows(row, col)) continue;
      const growth = dies ? clamp(toGo * 4, 0, 1) : born ? progress : 1;
      const sprite = this.#sprites.get(scale, seat, heading, down || across ? stride : 0);
      const size = growth * sprite.width;
      atEachImage(scene, row - down * toGo, col - across * toGo, 1, (x, y) => {
        ctx.drawImage(sprite, Math.round(left + x * scale - size / 2), Math.round(top + y * scale - size / 2), size, size);
      });
    }
    ctx.restore();
  }
}
