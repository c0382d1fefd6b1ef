/**
 * Sends a request with a port of its own, and awaits `{value}` or `{error}` on it.
 * @param {Worker | MessagePort} peer
 * @param {object} request
 * @returns {Promise<any>}
 */
export function ask(peer, request) {
  const { port1, port2 } = new MessageChannel();
  peer.postMessage(request, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      if ("error" in data) reject(new Error(data.error));
      else resolve(data.value);
    };
  });
}

/**
 * Fetches a URL, and throws the server's own words if it refuses.
 * @param {string | URL} url
 */
export async function download(url) {
  const response = await fetch(url);
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `The server answered ${response.status}.`);
}
