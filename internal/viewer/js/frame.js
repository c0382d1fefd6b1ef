// The script of the sandboxed frame. It is told what to show, and has no
// session: whatever needs one, it asks its host for.

import { ask } from "./ask.js";
import { element, messageOf } from "./dom.js";

/** @typedef {{scheme: "light" | "dark", tokens: Record<string, string>}} Theme */

/** @param {Theme} theme */
function applyTheme({ scheme, tokens }) {
  const { style } = document.documentElement;
  style.colorScheme = scheme;
  for (const [name, value] of Object.entries(tokens)) style.setProperty(name, value);
  document.querySelector(".tb-viz")?.setAttribute("data-theme", scheme);
}

/**
 * @param {import("./embed.js").Order} order
 * @param {MessagePort} host
 */
async function show({ module, replay, component, paged, options, theme }, host) {
  applyTheme(theme);
  host.postMessage({}); // The host now knows that this document loaded.
  const { mount } = await import(module).catch((error) => {
    host.postMessage({ fault: `Its viewer did not load: ${messageOf(error)}` });
    return new Promise(() => {}); // The host replaces this frame.
  });
  host.postMessage({ fault: "" });
  const viewer = await mount(document.body, replay && URL.createObjectURL(replay), {
    ...options,
    height: "100vh",
    theme: theme.scheme,
    component,
    frames: paged ? (/** @type {number} */ from, /** @type {number} */ to) => ask(host, { from, to }) : undefined,
    onLink: (/** @type {object} */ place) => ask(host, { place }),
  });
  Object.assign(window, { viewer }); // For the console.

  let resume = false;
  host.onmessage = ({ data }) => {
    if (data.theme) {
      applyTheme(data.theme);
      viewer.refresh?.();
    }
    if (data.turn !== undefined) {
      resume = false;
      viewer.pause?.();
      viewer.seek?.(data.turn);
    }
    if (data.visible === false && viewer.playing) {
      resume = true;
      viewer.pause();
    } else if (data.visible && resume) {
      resume = false;
      viewer.play();
    }
  };
}

window.addEventListener("message", function start({ source, data, ports }) {
  if (source !== parent) return;
  window.removeEventListener("message", start);
  show(data, ports[0]).catch((error) => {
    if (document.querySelector("[role=alert]")) return; // The viewer has said why.
    document.body.replaceChildren(element("p", { role: "alert" }, `The viewer failed: ${messageOf(error)}`));
  });
});
