// The editor of a server that has no CodeMirror: a text area, with the methods of Code.

import { make } from "./arcade-dom.js";
import { whyNot } from "./studio-libraries.js";

export class Plain {
  /** The name of the text on show. */
  name = "";
  /** @type {Record<string, HTMLTextAreaElement>} Each text keeps its cursor and its undo history. */
  #areas = {};
  #host;
  #onChange;

  /**
   * @param {HTMLElement} host
   * @param {(name: string, text: string) => void} onChange
   */
  constructor(host, onChange) {
    host.className = "plain";
    host.append(make("p", { className: "notice" }, `This is a plain text area, because the code editor is missing. ${whyNot}.`));
    [this.#host, this.#onChange] = [host, onChange];
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  show(name, text) {
    this.name = name;
    const area = (this.#areas[name] ??= this.#host.appendChild(make("textarea", { ariaLabel: name, spellcheck: false, wrap: "off" })));
    area.oninput = () => this.#onChange(name, area.value);
    if (area.value !== text) area.value = text;
    for (const other of Object.values(this.#areas)) other.hidden = other !== area;
  }

  /**
   * Puts the cursor at the start of a line of the text on show.
   * @param {number} number
   */
  blame(number) {
    const area = this.#areas[this.name];
    area.selectionEnd = area.selectionStart = area.value.split("\n", Math.max(number, 1) - 1).reduce((at, line) => at + line.length + 1, 0);
    area.focus();
    area.scrollTop = (number - 3) * parseFloat(getComputedStyle(area).lineHeight);
  }
}
