// Runs first in a game's sandboxed frame. It gives the game what the sandbox
// takes away, and carries states in and actions out.

/** @param {Record<string, string>} files The project's files, by path. @param {string} entry */
// eslint-disable-next-line no-unused-vars -- The compiler appends the call.
function bridge(files, entry) {
  const page = /** @type {any} */ (window);
  /** @param {object} message */
  const tell = (message) => parent.postMessage(message, "*");

  /** @param {string} status @param {string} [message] */
  function report(status, message) {
    page.__arcadeRuntime = message === undefined ? { status } : { status, message };
    tell({ type: "arcade.runtime", ...page.__arcadeRuntime });
  }
  page.__arcadeRuntime = { status: "loading" };
  addEventListener("error", (event) => report("error", event.message));
  addEventListener("unhandledrejection", (event) => report("error", String(event.reason)));

  for (const name of ["localStorage", "sessionStorage"]) {
    /** @type {Map<string, string>} */
    const items = new Map();
    /** @type {Storage} */
    const value = {
      get length() {
        return items.size;
      },
      key: (index) => [...items.keys()][index] ?? null,
      getItem: (key) => items.get(String(key)) ?? null,
      setItem: (key, item) => void items.set(String(key), String(item)),
      removeItem: (key) => void items.delete(String(key)),
      clear: () => items.clear(),
    };
    Object.defineProperty(window, name, { value });
  }

  const realFetch = fetch;
  window.fetch = async (resource, options) => {
    const url = new URL(resource instanceof Request ? resource.url : resource, `project:/${entry}`);
    if (url.protocol !== "project:") return realFetch(resource, options);
    const path = url.pathname.slice(1);
    return Object.hasOwn(files, path) ? new Response(files[path]) : new Response(null, { status: 404 });
  };

  /** @type {any} */
  let latest = null;
  let loaded = false;

  function render() {
    if (!loaded || latest === null) return;
    const { state, observation, match, mode, controllerKind } = latest;
    const context = { observation, match, mode, controllerKind, inputEnabled: inputEnabled() };
    if (state !== null && state !== undefined) page.arcade.render?.(state, context);
    dispatchEvent(new CustomEvent("arcade:authoritative-state", { detail: { state, ...context } }));
  }

  const inputEnabled = () => Boolean(latest?.inputEnabled && latest.observation && latest.match?.status === "running");

  addEventListener("message", (event) => {
    if (event.source !== parent || event.data?.type !== "arcade.authoritative-state") return;
    latest = event.data;
    render();
  });
  addEventListener("blur", () => tell({ type: "arcade.release-input" }));
  addEventListener("load", () => {
    page.arcade ??= {};
    page.arcade.submit = (/** @type {unknown} */ action) => {
      if (!inputEnabled() || !document.hasFocus()) return false;
      tell({ type: "arcade.action", action });
      return true;
    };
    loaded = true;
    if (page.__arcadeRuntime.status === "loading") report("ready");
    render();
  });
}
