// structuredClone, which bots use to copy a position before they search from it.

/**
 * @param {any} value
 * @param {Map<object, any>} copies of the objects that have been met
 */
function copyOf(value, copies) {
  if (typeof value === "function" || typeof value === "symbol")
    throw new TypeError(`a ${typeof value} cannot be cloned`);
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const copy = shellOf(value, copies);
  copies.set(value, copy);
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) copy[i] = typeof value[i] === "number" ? value[i] : copyOf(value[i], copies);
  } else if (value instanceof Map) {
    for (const [key, item] of value) copy.set(copyOf(key, copies), copyOf(item, copies));
  } else if (value instanceof Set) {
    for (const item of value) copy.add(copyOf(item, copies));
  } else if (!ArrayBuffer.isView(value)) {
    for (const key of Object.keys(value)) copy[key] = copyOf(value[key], copies);
  }
  return copy;
}

/**
 * A copy that lacks the values which the object holds.
 * @param {any} value
 * @param {Map<object, any>} copies
 */
function shellOf(value, copies) {
  if (Array.isArray(value)) return [];
  if (Object.getPrototypeOf(value) === Object.prototype) return {};
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof Date) return new Date(value);
  if (value instanceof RegExp) return new RegExp(value);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (!ArrayBuffer.isView(value)) return {};
  const view = /** @type {any} */ (value);
  return new view.constructor(copyOf(view.buffer, copies), view.byteOffset, view.length ?? view.byteLength);
}

/** @param {any} value */
export const structuredClone = (value) => copyOf(value, new Map());
