// A project as texts by name, with what is unsaved, and the merging of others' saves.

import { libraries } from "./studio-libraries.js";

/** @typedef {{id: string, revision: number, updatedAt: string, document: Record<string, any>}} Project */
/** @typedef {Record<string, string>} Texts */

/** The document without its files and thumbnail. Files are under SOURCES, as in a game's folder. */
export const SETTINGS = "arcade.json";
export const SOURCES = "src/";
export const THUMBNAIL = "thumbnail";

const OURS = "<<<<<<< yours";

/**
 * @param {Project["document"]} document
 * @returns {Texts}
 */
export function textsOf({ files = [], thumbnail = "", ...settings }) {
  const sources = files.map((/** @type {Texts} */ { path, content }) => [SOURCES + path, content]);
  return { ...Object.fromEntries(sources), [SETTINGS]: `${JSON.stringify(settings, null, 2)}\n`, [THUMBNAIL]: thumbnail };
}

/**
 * Merges line by line, and keeps both sides between markers where they clash. Without the library, the whole texts clash.
 * @param {string} ours
 * @param {string} base
 * @param {string} theirs
 */
function mergeLines(ours, base, theirs) {
  const [a, was, b] = [ours, base, theirs].map((text) => text.split(/\r?\n/));
  /** @type {{ok?: string[], conflict: {a: string[], b: string[]}}[]} */
  const regions = libraries?.diff3Merge(a, was, b) ?? [{ conflict: { a, b } }];
  return regions.flatMap(({ ok, conflict }) => ok ?? [OURS, ...conflict.a, "=======", ...conflict.b, ">>>>>>> theirs"]).join("\n");
}

export class Draft {
  /** @type {Texts} What was last saved. */
  base;
  /** @type {Texts} */
  texts;

  /**
   * Takes up any work that this browser left unsaved.
   * @param {Project} project
   */
  constructor(project) {
    this.project = project;
    const kept = JSON.parse(localStorage.getItem(this.#key) ?? "null");
    this.base = kept?.base ?? textsOf(project.document);
    this.texts = kept?.texts ?? { ...this.base };
    this.rebase(project);
  }

  get #key() {
    return `rung-studio-${this.project.id}`;
  }

  get isChanged() {
    return Object.keys({ ...this.base, ...this.texts }).some((name) => this.base[name] !== this.texts[name]);
  }

  /**
   * @param {string} name
   * @param {string | undefined} text Undefined removes it.
   */
  set(name, text) {
    if (text === undefined) delete this.texts[name];
    else this.texts[name] = text;
  }

  /** Keeps what is unsaved for the next visit, and reports whether there was room. */
  keep() {
    try {
      if (this.isChanged) localStorage.setItem(this.#key, JSON.stringify({ base: this.base, texts: this.texts }));
      else localStorage.removeItem(this.#key);
      return true;
    } catch {
      return false;
    }
  }

  /**
   * Moves onto a newer revision, and carries over what has changed here.
   * @param {Project} project
   * @param {Texts} [base] What the changes were made to.
   */
  rebase(project, base = this.base) {
    const theirs = textsOf(project.document);
    for (const name of Object.keys({ ...base, ...theirs })) {
      const [mine, was, other] = [this.texts[name], base[name], theirs[name]];
      if (mine === was) this.set(name, other);
      else if (other === was || other === mine || other === undefined || name === THUMBNAIL) continue;
      else this.set(name, mine === undefined ? other : mergeLines(mine, was ?? "", other)); // A change outweighs a removal.
    }
    [this.project, this.base] = [project, theirs];
    this.keep();
  }

  /** @returns {Project["document"]} */
  get settings() {
    try {
      return { ...JSON.parse(this.texts[SETTINGS]) };
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      throw new Error(`${SETTINGS}:${message.match(/line (\d+)/)?.[1] ?? 1}: ${message}`, { cause: error });
    }
  }

  set settings(settings) {
    this.texts[SETTINGS] = `${JSON.stringify(settings, null, 2)}\n`;
  }

  /** The document to save. It throws, naming the file and line, while there cannot be one. */
  document() {
    for (const [name, text] of Object.entries(this.texts)) {
      const line = text.split("\n").indexOf(OURS) + 1;
      if (line) throw new Error(`${name.replace(SOURCES, "")}:${line}: Someone else changed these lines too. Keep what you want of each, and save again.`);
    }
    const names = Object.keys(this.texts).filter((name) => name.startsWith(SOURCES));
    const files = names.map((name) => ({ path: name.slice(SOURCES.length), content: this.texts[name] }));
    return { ...this.settings, thumbnail: this.texts[THUMBNAIL] || undefined, files: files.length ? files : undefined };
  }
}
