/** The pauses between attempts double, from the first to the longest. */
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 8000;

/** An answer that asking again would not change. */
class Refusal extends Error {}

/**
 * @param {string} url
 * @param {AbortSignal} signal
 */
async function fetchOnce(url, signal) {
  const response = await fetch(url, { signal });
  if (response.ok) return response.blob();
  const { detail = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  const passing = response.status >= 500 || response.status === 408 || response.status === 429;
  throw passing ? new Error(detail) : new Refusal(detail);
}

/**
 * Downloads a URL, and tries again for as long as the network or the server is
 * at fault. It throws the server's own words if it refuses.
 * @param {string} url
 * @param {AbortSignal} signal
 * @param {(waiting: boolean) => void} onWait Told of each failed attempt, and of the end.
 * @returns {Promise<Blob>}
 */
export async function persist(url, signal, onWait) {
  try {
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        return await fetchOnce(url, signal);
      } catch (error) {
        if (error instanceof Refusal || signal.aborted) throw error;
      }
      onWait(true);
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  } finally {
    onWait(false);
  }
}
