/** @import { Frame } from "./api.js" */

/** The most JSON that one viewer keeps decoded. */
const MOST_BYTES = 256 << 20;

/** The frames of one match, which load in order behind the first that is shown. */
export class Reel {
  /** @type {Frame[]} */
  frames = [];
  /** Every turn up to this one has loaded. */
  loaded = -1;
  #bytes = 0;
  #closed = false;
  #source;

  /**
   * @param {import("./source.js").Source} source
   * @param {number} last The last turn wanted. It falls if the match ends sooner.
   */
  constructor(source, last) {
    this.#source = source;
    this.last = last;
  }

  /**
   * Fetches one turn ahead of the rest.
   * @param {number} turn
   */
  async peek(turn) {
    const [frame] = await this.#read(turn, turn);
    if (frame.turn < turn) this.last = frame.turn;
    return (this.frames[frame.turn] = frame);
  }

  /**
   * Loads every turn, and then frees the source.
   * @param {(frames: Frame[]) => void} onPage
   */
  async load(onPage) {
    try {
      while (this.loaded < this.last) {
        if (this.#bytes > MOST_BYTES) throw new Error(`The match is too large to show past turn ${this.loaded}.`);
        const from = this.loaded + 1;
        const to = Math.min(this.#source.pageEnd(from), this.last);
        const known = from === to && this.frames[from];
        const page = known ? [known] : (await this.#read(from, to)).filter((frame) => frame.turn >= from);
        if (this.#closed) return;
        for (const frame of page) this.frames[++this.loaded] = frame;
        if (this.loaded < to) this.last = this.loaded;
        onPage(page);
      }
    } finally {
      this.close();
    }
  }

  close() {
    this.#closed = true;
    this.#source.close();
  }

  /**
   * @param {number} from
   * @param {number} to
   * @returns {Promise<Frame[]>}
   */
  async #read(from, to) {
    const text = await this.#source.read(from, to);
    this.#bytes += text.length;
    /** @type {{frames: Partial<Frame>[]}} */
    const { frames } = JSON.parse(text);
    return frames.map((frame, i) => ({ turn: from + i, ...frame }));
  }
}
