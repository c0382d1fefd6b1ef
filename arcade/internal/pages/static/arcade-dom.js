// What the live table's scripts share.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills an element again only if its inputs have changed, so that a button is
 * not replaced under the pointer at every frame.
 * @param {Element} element @param {unknown} inputs @param {() => (Node | string)[]} children
 */
export function redraw(element, inputs, children) {
  const key = JSON.stringify(inputs);
  if (drawnFrom.get(element) !== key) element.replaceChildren(...children());
  drawnFrom.set(element, key);
}
