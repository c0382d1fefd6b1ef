// CodeMirror and node-diff3, which the server fetches and so may not have.

const ADDRESS = "/static/studio-editor.js";

/** @returns {Promise<{libraries?: any, whyNot?: string}>} */
async function load() {
  try {
    const response = await fetch(ADDRESS, { headers: { "Rung-Form": "1" } });
    return response.ok ? { libraries: await import(ADDRESS) } : { whyNot: (await response.json()).detail };
  } catch {
    return { whyNot: "The server does not answer" };
  }
}

export const { libraries, whyNot } = await load();
