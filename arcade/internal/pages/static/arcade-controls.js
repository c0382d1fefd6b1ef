// The controls that every game gets: a button for each legal action.

import { make, redraw } from "./arcade-dom.js";

/** @param {any} action */
function labelOf(action) {
  const { label, id, ...rest } = typeof action === "object" && action !== null ? action : { label: String(action) };
  if (typeof (label ?? id) !== "string") return JSON.stringify(action).slice(0, 60);
  const told = Object.entries(rest).filter(([key, value]) => key !== "control" && typeof value === "number" && !String(label).includes(String(value)));
  return [label ?? id, ...told.map(([, value]) => value)].join(" ").slice(0, 60);
}

export class Controls {
  #element;
  #submit;
  #head;
  /** @type {any[]} */
  #legal = [];
  /** @type {any} The action that lets go of what is held. */
  #release = null;
  #holder = "buttons";
  #pulse = 0;

  /** @param {HTMLElement} element @param {(action: unknown) => void} submit @param {any} [head] A cartridge's. */
  constructor(element, submit, head) {
    this.#element = element;
    this.#submit = submit;
    this.#head = head;
    addEventListener("blur", () => this.letGo());
  }

  /** Plays an action, and notes what it holds. @param {any} action @param {"buttons" | "frame"} from */
  play(action, from = "buttons") {
    this.#holder = from;
    const control = this.#legal.find((legal) => legal?.id !== undefined && legal.id === action?.id)?.control;
    this.#release = this.#legal.find((legal) => control?.releaseActionId && legal?.id === control.releaseActionId) ?? null;
    this.#submit(action);
  }

  /**
   * Each lets go of its own, since a press on one takes the focus from the other.
   * @param {"buttons" | "frame"} from
   */
  letGo(from = "buttons") {
    if (from === "buttons") clearInterval(this.#pulse);
    if (this.#release && from === this.#holder) this.play(this.#release, from);
  }

  /** @param {import("./arcade-sdk.js").Observation | null} observation Null while the seat cannot act. */
  show(observation) {
    const legal = (this.#legal = observation?.legalActions ?? []);
    const units = this.#head?.kind === "units" && legal.length > 0 ? this.#unitsIn(observation?.visibleState) : null;
    redraw(this.#element, [legal, units], () => (units ? this.#orders(units) : legal.map((action) => this.#button(action))));
  }

  /** @param {any} action */
  #button(action) {
    const button = make("button", { type: "button" }, labelOf(action));
    if (!action?.control?.mode) return Object.assign(button, { onclick: () => this.play(action) });
    const press = () => {
      clearInterval(this.#pulse);
      this.play(action);
      if (action.control.mode === "pulse") this.#pulse = window.setInterval(() => this.play(action), Math.max(30, action.control.refreshMs ?? 50));
    };
    button.onpointerdown = (event) => {
      button.setPointerCapture(event.pointerId);
      press();
    };
    button.onkeydown = (event) => void (!event.repeat && [" ", "Enter"].includes(event.key) && press());
    button.onkeyup = button.onlostpointercapture = () => this.letGo();
    return button;
  }

  /** @param {any} view @returns {unknown[]} */
  #unitsIn(view) {
    return this.#head.units.split(".").reduce((/** @type {any} */ value, /** @type {string} */ step) => value?.[step], view) ?? [];
  }

  /** A choice for each unit. @param {unknown[]} units */
  #orders(units) {
    /** @type {unknown[]} */
    const choices = this.#head.choices;
    const menus = units.map(() => make("select", {}, ...choices.map((choice) => make("option", { selected: choice === this.#head.idle }, labelOf(choice)))));
    const send = () => this.play(menus.map((menu) => choices[menu.selectedIndex]));
    return [
      ...menus.map((menu, i) => make("label", {}, JSON.stringify(units[i]), menu)),
      make("button", { type: "button", className: "primary", onclick: send }, "Send orders"),
    ];
  }
}
