// What every page does: the theme, copying, local times and live regions.

const root = document.documentElement;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

document.getElementById("theme")?.addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  document.cookie = `rung_theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
  dispatchEvent(new Event("themechange"));
});

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.matches("[data-copy]")) return;
  const text = /** @type {Element} */ (target.previousElementSibling);
  try {
    await navigator.clipboard.writeText(text.textContent);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  } catch {
    getSelection()?.selectAllChildren(text); // Over plain HTTP there is no clipboard.
  }
});

/** @param {ParentNode} scope */
function localiseTimes(scope) {
  for (const time of scope.querySelectorAll("time")) {
    const local = new Date(time.dateTime).toLocaleString("en-GB", {
      day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
    });
    if (time.matches(".date")) time.textContent = local;
    else time.title = local;
  }
}

/**
 * Puts a fresh region in place of an old one. Children with a data-key slide
 * from where they were, or fade in if they are new.
 * @param {Element} old
 * @param {Element} fresh
 */
function swap(old, fresh) {
  /** @param {Element} region */
  const keyed = (region) => [...region.querySelectorAll("[data-key]")];
  const tops = new Map(keyed(old).map((item) => [item.getAttribute("data-key"), item.getBoundingClientRect().top]));
  const focused = old.contains(document.activeElement) && document.activeElement?.getAttribute("href");
  old.replaceWith(fresh);
  [...fresh.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
  if (calm.matches) return;
  for (const item of keyed(fresh)) {
    const top = tops.get(item.getAttribute("data-key"));
    const from = top === undefined ? { opacity: 0 } : { translate: `0 ${top - item.getBoundingClientRect().top}px` };
    item.animate([from, {}], { duration: 500, easing: "ease-out" });
  }
}

/**
 * Whether a swap would take something from under the user's hands.
 * @param {Element} region
 */
function inUse(region) {
  const selection = getSelection();
  const selected = selection?.type === "Range" && region.contains(selection.anchorNode);
  return selected || region.querySelector("form:focus-within, form[aria-busy], form [role=alert], details[open]") !== null;
}

/** Fetches the page again, and swaps each element with an id and data-live="SECONDS" that has changed. */
async function refresh() {
  const response = await fetch(location.href, { headers: { "Rung-Live": "1" } });
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  localiseTimes(page);
  for (const old of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(old.id);
    if (fresh && !fresh.isEqualNode(old) && !inUse(old)) swap(old, fresh);
  }
}

async function keepLive() {
  for (;;) {
    const seconds = [...document.querySelectorAll("[data-live]")].map((region) => Number(region.getAttribute("data-live")));
    if (seconds.length === 0) return;
    await new Promise((resolve) => setTimeout(resolve, 1000 * Math.min(...seconds)));
    if (document.hidden) continue;
    const failed = await refresh().then(() => false, () => true);
    document.getElementById("offline")?.toggleAttribute("hidden", !failed);
  }
}

// A field for a time zone offers them all, and starts at the reader's.
for (const field of document.querySelectorAll("input[name=timezone]")) {
  if (!(field instanceof HTMLInputElement)) continue;
  field.list?.append(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => new Option(zone)));
  if (field.value === field.defaultValue) field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

localiseTimes(document);
void keepLive();
