/**
 * Where a link opens a match.
 * @typedef {{turn?: number, seat?: number, zoom?: number, centre?: number[]}} Place
 */

/**
 * Reads options from a fragment such as #turn=84&zoom=4&centre=31,72.
 * @param {string} [hash]
 */
export function optsFromHash(hash = location.hash) {
  /** @type {Place} */
  const place = {};
  for (const [name, text] of new URLSearchParams(hash.replace(/^#/, ""))) {
    const numbers = text.split(",").map(parseFloat);
    if (!numbers.every(Number.isFinite)) continue;
    if (name === "turn" || name === "seat" || name === "zoom") place[name] = numbers[0];
    if (name === "centre" && numbers.length === 2) place.centre = numbers;
  }
  return place;
}

/**
 * Puts a place in the address bar and copies the address. Nothing but numbers
 * is taken from the place, which may come from a sandboxed viewer.
 * @param {Place} place
 * @returns {Promise<string>} What to tell the user.
 */
export async function shareLink({ turn, seat, zoom, centre }) {
  const pairs = Object.entries({ turn, seat, zoom, centre }).filter(([, value]) => value !== undefined);
  const hash = pairs.map(([name, value]) => `${name}=${[value].flat().slice(0, 2).map(Number)}`).join("&");
  history.replaceState(history.state, "", `#${hash}`);
  try {
    await navigator.clipboard.writeText(location.href);
    return "Link copied";
  } catch {
    return "The link is in the address bar";
  }
}
