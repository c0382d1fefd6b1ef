// The common part of Node's EventEmitter.

export class EventEmitter {
  /** @type {Map<string, Function[]>} */
  #listeners = new Map();

  /** @param {string} event */
  listeners(event) {
    return this.#listeners.get(event) ?? [];
  }

  /** @param {string} event */
  listenerCount(event) {
    return this.listeners(event).length;
  }

  /**
   * @param {string} event
   * @param {Function} listener
   */
  on(event, listener) {
    this.#listeners.set(event, [...this.listeners(event), listener]);
    return this;
  }

  /**
   * @param {string} event
   * @param {Function} listener
   */
  off(event, listener) {
    const others = this.listeners(event).filter((other) => other !== listener);
    this.#listeners.set(event, others);
    return this;
  }

  /**
   * @param {string} event
   * @param {Function} listener
   */
  once(event, listener) {
    const first = (...values) => {
      this.off(event, first);
      listener.apply(this, values);
    };
    return this.on(event, first);
  }

  /**
   * @param {string} event
   * @param {any[]} values
   */
  emit(event, ...values) {
    const listeners = this.listeners(event);
    for (const listener of listeners) listener.apply(this, values);
    return listeners.length > 0;
  }
}

for (const [alias, name] of Object.entries({ addListener: "on", removeListener: "off" })) {
  EventEmitter.prototype[alias] = function (event, listener) {
    return this[name](event, listener);
  };
}
