/** @import { Drawing, Frame } from "./api.js" */
/** @import { Moment } from "./stage.js" */
/** @import { Place } from "./link.js" */
import { clamp } from "./api.js";
import { SPEEDS, Transport, addKeys, stageTools } from "./controls.js";
import { element, messageOf, setText } from "./dom.js";
import { addGestures } from "./gestures.js";
import { shareLink } from "./link.js";
import { inWords } from "./replay.js";
import { SeatStrip } from "./seats.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

/**
 * The options of `mount`, which docs/viewer.md explains.
 * @typedef {Place & Settings & Record<string, unknown>} Options
 */

/**
 * @typedef {object} Settings
 * @property {number} [from]
 * @property {number} [to]
 * @property {boolean} [autoplay]
 * @property {boolean} [loop]
 * @property {number} [speed]
 * @property {"light" | "dark"} [theme]
 * @property {{seat: number, name: string, by?: string}[]} [labels]
 * @property {(frame: Frame) => void} [onTurn]
 * @property {(place: Place) => Promise<string>} [onLink]
 * @property {"hover" | "always"} [chrome]
 * @property {number | string} [height]
 * @property {number | string} [stageHeight]
 * @property {"stage" | "player" | "tile" | "thumb"} [tier]
 * @property {Frame} [frame]
 * @property {unknown} [board]
 * @property {(from: number, to: number) => Promise<string>} [frames]
 * @property {ArrayBuffer | string | URL} [component]
 * @property {boolean} [anyEngine]
 * @property {string} [game]
 */

/**
 * A drawing made of elements, which has no camera.
 * @typedef {Omit<Drawing, "size" | "draw"> & {element: HTMLElement, show: (moment: Moment) => void}} Sheet
 */

/** How long a loop rests on its last turn (on its first, half that), and a mark stays on the stage. */
const LINGER_S = 2;

/** Plays a reel of frames through a game's drawing. */
export class Player {
  playing = false;
  /** @type {Record<string, boolean>} */
  toggles = {};
  speed;

  /** The turn on show, with a fraction while the move into it is under way. */
  #position;
  #from;
  /** @type {number | null} */
  #seat = null;
  #restedS = 0;
  #request = 0;
  #lastTick = 0;
  #isStale = true;
  /** @type {Frame | undefined} */
  #shown;
  /** @type {Set<(frame: Frame) => void>} */
  #listeners = new Set();
  #caption = element("p", { class: "tb-caption" });
  #hint = element("p", { class: "tb-hint", role: "status" });
  #warning = element("p", { class: "tb-warning", role: "alert" });
  #observer = new ResizeObserver(() => this.refresh());
  #root;
  #reel;
  #drawing;
  #envelope;
  #options;
  #seats;
  #picture;
  #stage;
  #strip;
  #timeline;
  #transport;

  /**
   * @param {HTMLElement} root
   * @param {import("./reel.js").Reel} reel
   * @param {Frame} opening
   * @param {Drawing | Sheet} drawing
   * @param {import("./replay.js").Envelope} envelope
   * @param {Options} options
   */
  constructor(root, reel, opening, drawing, envelope, options) {
    this.#root = root;
    this.#reel = reel;
    this.#drawing = drawing;
    this.#envelope = envelope;
    this.#options = options;
    this.#position = opening.turn;
    this.#from = clamp(Math.floor(options.from ?? 0), 0, opening.turn);
    this.speed = clamp(options.speed || 1, SPEEDS[0], SPEEDS[SPEEDS.length - 1]);
    for (const { name } of drawing.toggles ?? []) this.toggles[name] = Boolean(options[name]);
    if (options.onTurn) this.#listeners.add(options.onTurn);

    const tier = options.tier ?? "stage";
    const series = drawing.series ?? [];
    const score = opening.score ? [{ name: "Score", values: (/** @type {Frame} */ frame) => frame.score ?? [] }] : [];
    this.#timeline = new Timeline(tier === "stage" ? [...series, ...score] : [], (turn) => this.seek(turn));
    this.#timeline.setRange(...this.range);
    this.#seats = this.#readSeats(opening);
    const operable = tier === "stage" || tier === "player";
    this.#strip = new SeatStrip(this.#seats, series, operable && drawing.perspective ? (seat) => this.pickSeat(seat) : null);
    this.#transport = new Transport(this, root, () => this.#share());
    this.#picture = "draw" in drawing ? new Stage(drawing, () => this.#invalidate()) : drawing;
    this.#stage = this.#picture instanceof Stage ? this.#picture : null;
    this.#layOut(tier, operable);

    if (options.seat !== undefined) this.pickSeat(options.seat);
    this.#stage?.resize();
    const [row, col] = options.centre ?? [];
    this.#stage?.look(options.zoom ?? 1, col + 0.5 || this.#stage.x, row + 0.5 || this.#stage.y);
    this.refresh();
    if (options.autoplay && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.play();
    /** Resolves when every frame has loaded, or the viewer says why not. */
    this.loaded = reel.load((page) => this.#add(page)).catch((error) => this.warn(messageOf(error)));
  }

  /**
   * @param {string} tier
   * @param {boolean} operable
   */
  #layOut(tier, operable) {
    const board = element("div", { class: "tb-stage" }, this.#picture.element);
    if (tier !== "thumb") board.append(this.#caption, this.#hint);
    const body = element("div", { class: "tb-body" }, ...(tier === "thumb" ? [] : [this.#strip.element]), board);
    this.#root.replaceChildren(this.#warning, body);
    this.#observer.observe(board);
    if (!operable) return;

    this.#root.append(element("div", { class: "tb-bar" }, this.#timeline.element, this.#transport.element));
    this.#root.tabIndex = 0;
    addKeys(this.#root, this, this.#stage);
    const stage = this.#stage;
    if (!stage) return;
    board.append(stageTools(stage, this.#drawing.toggles ?? [], this));
    addGestures(stage, this.#root);
    stage.element.addEventListener("pointerleave", () => setText(this.#hint, ""));
    stage.element.addEventListener("pointermove", (event) => {
      const [cell, moment] = [stage.cellAt(event), this.#moment()];
      const text = cell && moment && this.#drawing.describe?.(stage.scene(moment), cell[0], cell[1], this.#names);
      setText(this.#hint, text || "");
    });
  }

  /**
   * Names the seats, and marks their strikes on the timeline.
   * @param {Frame} frame
   */
  #readSeats(frame) {
    const { seats = [] } = this.#envelope;
    return Array.from({ length: frame.score?.length ?? seats.length }, (_, seat) => {
      const label = this.#options.labels?.find((label) => label.seat === seat);
      const recorded = seats.find((recorded) => recorded.seat === seat);
      const name = String(label?.name ?? recorded?.label ?? recorded?.model ?? `Seat ${seat}`);
      // Frame t is the position that the seats were asked about on turn t.
      const marks = (recorded?.strike_causes ?? []).map(({ turn, cause, message }, i, all) => {
        const forfeits = recorded?.forfeited && i === all.length - 1 ? " and forfeits" : "";
        return { turn, seat, strike: true, text: `${name} takes a strike${forfeits}: ${inWords(cause)}${message ? ` (${message.slice(0, 160)})` : ""}` };
      });
      this.#timeline.marks.push(...marks);
      return { name, by: label?.by, forfeited: recorded?.forfeited, strikes: marks.map((mark) => mark.turn) };
    });
  }

  get #names() {
    return this.#seats.map((seat) => seat.name);
  }

  /** @param {Frame[]} page */
  #add(page) {
    for (const frame of page) {
      this.#drawing.add?.(frame);
      this.#timeline.add(frame);
      for (const mark of this.#drawing.marks?.(frame, this.#names) ?? []) this.#timeline.marks.push({ ...mark, turn: frame.turn });
      const { turns, scores } = this.#envelope;
      if (frame.turn === turns && scores && frame.score && String(scores) !== String(frame.score)) {
        this.warn("These moves do not lead to the recorded result.");
      }
    }
    this.#timeline.marks.sort((a, b) => a.turn - b.turn);
    this.#position = Math.min(this.#position, this.#reel.last);
    this.#timeline.setRange(...this.range);
    this.#timeline.draw();
    this.#invalidate();
  }

  get turn() {
    return Math.ceil(this.#position);
  }

  /** @returns {[number, number]} */
  get range() {
    return [this.#from, this.#reel.last];
  }

  /** @param {number} turn */
  seek(turn) {
    this.#position = clamp(Math.round(turn) || 0, ...this.range);
    this.#invalidate();
  }

  /** @param {number} turns */
  step(turns) {
    this.playing = false;
    this.seek(this.turn + turns);
  }

  /** @param {1 | -1} direction */
  skipToMark(direction) {
    const ahead = this.#timeline.marks.filter((mark) => Math.sign(mark.turn - this.turn) === direction);
    const mark = ahead.at(direction > 0 ? 0 : -1);
    if (mark) this.step(mark.turn - this.turn);
  }

  play() {
    if (this.#position >= this.#reel.last) this.#position = this.#from;
    this.playing = true;
    this.#lastTick = 0;
    this.#invalidate();
  }

  pause() {
    this.step(0);
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.#invalidate();
  }

  /**
   * Looks through a seat's eyes, or stops doing so.
   * @param {number} seat
   */
  pickSeat(seat) {
    if (!this.#drawing.perspective || !this.#seats[seat]) return;
    this.#seat = seat === this.#seat ? null : seat;
    this.#invalidate();
  }

  /** @param {string} name One of the drawing's toggles. */
  flip(name) {
    this.#invalidate();
    return (this.toggles[name] = !this.toggles[name]);
  }

  /**
   * @param {"turn"} event
   * @param {(frame: Frame) => void} listener
   * @returns {() => void} A function that stops the listening.
   */
  on(event, listener) {
    if (event === "turn") this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** @param {string} text */
  warn(text) {
    this.#warning.append(text && `${text} `);
  }

  /** Draws everything again, as after a change of size or theme. */
  refresh() {
    this.#stage?.resize();
    this.#timeline.draw();
    this.#isStale = true;
    this.#show();
  }

  destroy() {
    cancelAnimationFrame(this.#request);
    this.#request = -1;
    this.#observer.disconnect();
    this.#reel.close();
    this.#root.remove();
  }

  async #share() {
    const stage = this.#stage;
    const camera = stage && stage.zoom > 1 && { zoom: Number(stage.zoom.toFixed(1)), centre: [stage.y, stage.x].map(Math.floor) };
    setText(this.#hint, await (this.#options.onLink ?? shareLink)({ turn: this.turn, seat: this.#seat ?? undefined, ...camera }));
    setTimeout(() => setText(this.#hint, ""), LINGER_S * 1000);
  }

  #invalidate() {
    this.#isStale = true;
    this.#schedule();
  }

  #schedule() {
    this.#request ||= requestAnimationFrame((now) => {
      this.#request = 0;
      // A hidden tab gets no ticks, and must not leap ahead when it returns.
      if (this.playing) this.#advance(Math.min((now - (this.#lastTick || now)) / 1000, 0.1));
      this.#lastTick = now;
      this.#show();
      if (this.playing) this.#schedule();
    });
  }

  get #turnsPerSecond() {
    return (this.#drawing.turnsPerSecond ?? 4) * this.speed;
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const { loaded, last } = this.#reel;
    const { loop } = this.#options;
    if (loop && this.#position === this.#from && (this.#restedS += seconds) < LINGER_S / 2) return;
    if (this.#position < last) {
      this.#position = Math.max(this.#position, Math.min(this.#position + seconds * this.#turnsPerSecond, loaded));
      if (this.#position > this.#from) this.#restedS = 0;
    } else if (!loop) {
      this.playing = false;
      this.#isStale = true;
    } else if ((this.#restedS += seconds) > LINGER_S) {
      [this.#position, this.#restedS] = [this.#from, 0];
    }
  }

  /** @returns {Moment | undefined} */
  #moment() {
    const { frames } = this.#reel;
    const frame = frames[this.turn];
    const progress = 1 - (this.turn - this.#position);
    return frame && { frame, progress, frameAt: (turn) => frames[turn], seat: this.#seat, toggles: this.toggles };
  }

  #show() {
    const moment = this.#moment();
    if (moment) this.#picture.show(moment);
    const turned = moment && moment.frame !== this.#shown;
    if (!turned && !this.#isStale) return;
    this.#isStale = false;
    this.#transport.show();
    this.#timeline.setTurn(this.turn);
    this.#root.classList.toggle("tb-zoomed", (this.#stage?.zoom ?? 1) > 1);
    setText(this.#caption, moment ? this.#captionOf(moment.frame) : "Decoding…");
    if (moment) this.#strip.show(moment.frame, this.#seat);
    if (!turned) return;
    this.#shown = moment.frame;
    for (const listener of this.#listeners) listener(moment.frame);
  }

  /** @param {Frame} frame */
  #captionOf({ turn, done, ranks }) {
    const since = turn - (this.playing ? LINGER_S * this.#turnsPerSecond : 0);
    const lines = this.#timeline.marks.filter((mark) => mark.turn <= turn && mark.turn >= since).map((mark) => mark.text);
    if (done && ranks) {
      const result = this.#resultOf(ranks);
      lines.push(this.#envelope.reason ? `${result}: ${inWords(this.#envelope.reason)}` : result);
    }
    return lines.slice(-3).join("\n");
  }

  /**
   * The engine knows nothing of forfeits. They put a seat behind all others, and
   * behind those that forfeited on a later move of their own.
   * @param {number[]} engineRanks
   */
  #resultOf(engineRanks) {
    const forfeits = (this.#envelope.seats ?? []).filter((seat) => seat.forfeited);
    const ranks = engineRanks.map((rank, seat) => {
      const own = forfeits.find((forfeit) => forfeit.seat === seat);
      if (!own) return rank;
      const move = own.forfeit_move;
      return engineRanks.length + (move ? 1 + forfeits.filter((other) => (other.forfeit_move ?? 0) > move).length : rank);
    });
    const first = this.#names.filter((_, seat) => ranks[seat] === Math.min(...ranks));
    if (ranks.length === 1) return "Game over";
    if (first.length === 1) return `${first[0]} wins`;
    return first.length === ranks.length ? "A draw" : `${first.join(" and ")} share first place`;
  }
}
