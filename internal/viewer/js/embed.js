// <rung-viewer>: a cartridge's viewer in a sandboxed frame. docs/viewer.md lists its attributes.

import { element, messageOf } from "./dom.js";
import { optsFromHash, shareLink } from "./link.js";
import { persist } from "./persist.js";

/**
 * What a frame is told to show.
 * @typedef {object} Order
 * @property {string} module
 * @property {Blob | null} replay
 * @property {ArrayBuffer} [component]
 * @property {boolean} paged Whether the host serves frames.
 * @property {object} options
 * @property {import("./frame.js").Theme} theme
 */

const TOKENS = ["surface", "ink", "muted", "line", "accent"].map((name) => `--tb-${name}`);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** A frame that has loaded and is silent for this long holds the browser's error page. */
const SILENCE_MS = 10_000;
/** How many frames are opened for a viewer whose files the server does serve. */
const MOST_FRAMES = 3;

/** @type {Map<string, Promise<ArrayBuffer>>} The viewers of a page share one download of each component. */
const components = new Map();

class RungViewer extends HTMLElement {
  #abort = new AbortController();
  /** @type {MessagePort | null} */
  #port = null;
  #started = false;
  #waiting = element("p", { role: "status" }, "The server does not answer. Trying again…");
  // A viewer starts when it comes into view, and rests while out of it.
  #sight = new IntersectionObserver((entries) => {
    const visible = entries[entries.length - 1].isIntersecting;
    this.#port?.postMessage({ visible });
    if (visible && !this.#started) this.#start();
  });

  connectedCallback() {
    const { signal } = (this.#abort = new AbortController());
    const sendTheme = () => this.#port?.postMessage({ theme: this.#theme() });
    prefersDark.addEventListener("change", sendTheme, { signal });
    window.addEventListener("themechange", sendTheme, { signal });
    if (this.hasAttribute("linked")) {
      window.addEventListener("hashchange", () => this.#steer(), { signal });
      // A link to the address that the page already has changes no hash.
      document.addEventListener("click", ({ target }) => {
        if (target instanceof Element && target.closest("a")?.href === location.href) this.#steer();
      }, { signal });
    }
    this.#sight.observe(this);
  }

  disconnectedCallback() {
    this.#abort.abort();
    this.#sight.disconnect();
    this.#port?.close();
    this.#started = false;
  }

  /** Comes into view, and holds the turn that the page's address names. */
  #steer() {
    const { turn } = optsFromHash();
    if (turn === undefined) return;
    this.#port?.postMessage({ turn });
    this.scrollIntoView({ block: "center" });
  }

  /** @returns {import("./frame.js").Theme} */
  #theme() {
    const style = getComputedStyle(this);
    const dark = style.colorScheme === "dark" || (style.colorScheme !== "light" && prefersDark.matches);
    return { scheme: dark ? "dark" : "light", tokens: Object.fromEntries(TOKENS.map((name) => [name, style.getPropertyValue(name)])) };
  }

  /**
   * @param {string} url
   * @param {AbortSignal} [signal]
   */
  async #download(url, signal = this.#abort.signal) {
    const blob = await persist(url, signal, (waiting) => (waiting ? this.append(this.#waiting) : this.#waiting.remove()));
    if (blob.type !== "application/gzip") return blob;
    return new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
  }

  /** @param {string} url */
  #component(url) {
    if (!components.has(url)) {
      const outlivesThisViewer = new AbortController().signal;
      const bytes = this.#download(url, outlivesThisViewer).then((blob) => blob.arrayBuffer());
      bytes.catch(() => components.delete(url));
      components.set(url, bytes);
    }
    return components.get(url);
  }

  #start() {
    const { signal } = this.#abort;
    this.#started = true;
    this.#show().catch((error) => {
      if (signal.aborted) return;
      const again = element("button", { type: "button" }, "Try again");
      again.addEventListener("click", () => this.#start());
      this.replaceChildren(element("p", { role: "alert" }, `This cannot be shown. ${messageOf(error)} `, again));
    });
  }

  /** A document remembers a module that it failed to fetch, so each attempt takes a new frame. */
  async #show() {
    const { module = "", replay, envelope, component, page } = this.dataset;
    const match = envelope ? new Blob([envelope]) : replay ? this.#download(replay) : null;
    const files = Promise.all([match, component ? this.#component(component) : undefined]);
    for (let attempt = 1; ; attempt++) {
      const frame = this.#openFrame();
      const [[text, engine], inside] = await Promise.all([files, frame]);
      const fault = await this.#order(inside, text, engine);
      if (!fault) return;
      if (attempt === MOST_FRAMES) throw new Error(fault);
      await Promise.all([module, page].map((url) => url && this.#download(url)));
    }
  }

  /** @returns {Promise<Window | null>} */
  #openFrame() {
    const { page = "", markup, label = "Match viewer" } = this.dataset;
    const frame = element("iframe", { sandbox: "allow-scripts", allow: "fullscreen *", title: label, ...(markup ? { srcdoc: markup } : { src: page }) });
    this.#port?.close();
    this.replaceChildren(frame);
    return new Promise((resolve) => frame.addEventListener("load", () => resolve(frame.contentWindow), { once: true }));
  }

  /**
   * Tells a frame what to show.
   * @param {Window | null} frame
   * @param {Blob | null} replay
   * @param {ArrayBuffer | undefined} component
   * @returns {Promise<string>} Why it could not load the viewer, or nothing once it has.
   */
  #order(frame, replay, component) {
    const { module = "", frames, options = "{}" } = this.dataset;
    const place = this.hasAttribute("linked") ? optsFromHash() : {};
    const settings = { ...JSON.parse(options), ...place, ...(place.turn === undefined ? {} : { autoplay: false }) };
    /** @type {Order} */
    const order = { module, replay, component, paged: Boolean(frames), options: settings, theme: this.#theme() };
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    frame?.postMessage(order, "*", [port2]);
    return new Promise((resolve) => {
      const silence = setTimeout(resolve, SILENCE_MS, "The viewer's frame did not load.");
      port1.onmessage = ({ data, ports: [reply] }) => {
        clearTimeout(silence);
        if (typeof data.fault === "string") resolve(data.fault);
        if (!reply) return;
        this.#answer(data).then(
          (value) => reply.postMessage({ value }),
          (error) => reply.postMessage({ error: messageOf(error) }),
        );
      };
    });
  }

  /**
   * The frame is not trusted. It can have this match's frames, and a link to a turn.
   * @param {{from?: number, to?: number, place?: import("./link.js").Place}} request
   */
  async #answer({ from, to, place }) {
    if (place && this.hasAttribute("linked")) return shareLink(place);
    if (!this.dataset.frames || !Number.isInteger(from) || !Number.isInteger(to)) throw new Error("There is no such request.");
    return (await this.#download(`${this.dataset.frames}?from=${from}&to=${to}`)).text();
  }
}

customElements.define("rung-viewer", RungViewer);
