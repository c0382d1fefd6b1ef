// The editor of a server that has no CodeMirror: a text area, with the methods of Code.

import { make } from "./arcade-dom.js";
import { whyNot } from "./studio-libraries.js";

export class Plain {
  /** The name of the text on show. */
  name = "";
  #area = make("textarea", { spellcheck: false, wrap: "off" });

  /**
   * @param {HTMLElement} host
   * @param {(name: string, text: string) => void} onChange
   */
  constructor(host, onChange) {
    host.className = "plain";
    host.append(make("p", { className: "notice" }, `This is a plain text area, because the code editor is missing. ${whyNot}.`), this.#area);
    this.#area.oninput = () => onChange(this.name, this.#area.value);
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  show(name, text) {
    this.name = name;
    this.#area.ariaLabel = name;
    if (this.#area.value !== text) this.#area.value = text;
  }

  /**
   * Selects a line of the text on show.
   * @param {number} number
   */
  blame(number) {
    const lines = this.#area.value.split("\n").slice(0, Math.max(number, 1));
    const end = lines.join("\n").length;
    this.#area.setSelectionRange(end - lines[lines.length - 1].length, end);
    this.#area.focus();
    this.#area.scrollTop = (lines.length - 3) * parseFloat(getComputedStyle(this.#area).lineHeight);
  }
}
