// <rung-viewer>: a cartridge's viewer in a sandboxed frame. docs/viewer.md lists its attributes.

import { download } from "./ask.js";
import { element, messageOf } from "./dom.js";
import { optsFromHash, shareLink } from "./link.js";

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

/** @type {Map<string, Promise<ArrayBuffer>>} The viewers of a page share one download of each component. */
const components = new Map();

/** @param {string} url */
async function fetchBlob(url) {
  const response = await download(url);
  if (response.headers.get("Content-Type") !== "application/gzip") return response.blob();
  return new Response(response.body?.pipeThrough(new DecompressionStream("gzip"))).blob();
}

/** @param {string} url */
function fetchComponent(url) {
  if (!components.has(url)) components.set(url, fetchBlob(url).then((blob) => blob.arrayBuffer()));
  return components.get(url);
}

class RungViewer extends HTMLElement {
  #abort = new AbortController();
  /** @type {MessagePort | null} */
  #port = null;
  #started = false;
  // A viewer starts when it comes into view, and rests while out of it.
  #sight = new IntersectionObserver((entries) => {
    const visible = entries[entries.length - 1].isIntersecting;
    this.#port?.postMessage({ visible });
    if (!visible || this.#started) return;
    this.#started = true;
    this.#start().catch((error) => this.replaceChildren(element("p", { role: "alert" }, `This cannot be shown. ${messageOf(error)}`)));
  });

  connectedCallback() {
    const { signal } = (this.#abort = new AbortController());
    const sendTheme = () => this.#port?.postMessage({ theme: this.#theme() });
    prefersDark.addEventListener("change", sendTheme, { signal });
    window.addEventListener("themechange", sendTheme, { signal });
    if (this.hasAttribute("linked")) {
      window.addEventListener("hashchange", () => this.#port?.postMessage({ turn: optsFromHash().turn }), { signal });
    }
    this.#sight.observe(this);
  }

  disconnectedCallback() {
    this.#abort.abort();
    this.#sight.disconnect();
    this.#port?.close();
    this.#started = false;
  }

  /** @returns {import("./frame.js").Theme} */
  #theme() {
    const style = getComputedStyle(this);
    const dark = style.colorScheme === "dark" || (style.colorScheme !== "light" && prefersDark.matches);
    return { scheme: dark ? "dark" : "light", tokens: Object.fromEntries(TOKENS.map((name) => [name, style.getPropertyValue(name)])) };
  }

  async #start() {
    const { module = "", replay, envelope, frames, component, options = "{}", page = "", markup, label = "Match viewer" } = this.dataset;
    const frame = element("iframe", { sandbox: "allow-scripts", allow: "fullscreen *", title: label, ...(markup ? { srcdoc: markup } : { src: page }) });
    const opened = new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
    this.replaceChildren(frame);

    const settings = { ...JSON.parse(options), ...(this.hasAttribute("linked") ? optsFromHash() : {}) };
    if (this.hasAttribute("linked") && optsFromHash().turn !== undefined) settings.autoplay = false;
    const match = envelope ? new Blob([envelope]) : replay ? fetchBlob(replay) : null;
    const [text, engine] = await Promise.all([match, component ? fetchComponent(component) : undefined, opened]);
    /** @type {Order} */
    const order = { module, replay: text, component: engine, paged: Boolean(frames), options: settings, theme: this.#theme() };
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = ({ data, ports: [reply] }) =>
      this.#answer(data).then(
        (value) => reply.postMessage({ value }),
        (error) => reply.postMessage({ error: messageOf(error) }),
      );
    frame.contentWindow?.postMessage(order, "*", [port2]);
  }

  /**
   * The frame is not trusted. It can have this match's frames, and a link to a turn.
   * @param {{from?: number, to?: number, place?: import("./link.js").Place}} request
   */
  async #answer({ from, to, place }) {
    if (place && this.hasAttribute("linked")) return shareLink(place);
    if (!this.dataset.frames || !Number.isInteger(from) || !Number.isInteger(to)) throw new Error("There is no such request.");
    return (await download(`${this.dataset.frames}?from=${from}&to=${to}`)).text();
  }
}

customElements.define("rung-viewer", RungViewer);
