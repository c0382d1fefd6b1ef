// Forms work without this script. With it, a refusal appears in the form, which
// keeps what was typed and chosen; uploads show progress; and files can be dropped.

import { refreshFiles } from "./files.js";

/** The code of a verdict on an upload is in capitals, and worth showing. */
const VERDICT = /^[A-Z]/;

/**
 * @param {HTMLFormElement} form
 * @param {{error?: string, detail?: string, retry_at?: string}} refusal
 */
function showRefusal(form, { error = "", detail = error, retry_at: retryAt }) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad verbatim", role: "alert" });
  notice.classList.toggle("trace", detail.includes("\n"));
  if (VERDICT.test(error)) notice.append(Object.assign(document.createElement("code"), { textContent: error }));
  notice.append(detail, retryAt ? `\nTry again after ${new Date(retryAt).toLocaleTimeString()}.` : "");
  form.append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

/**
 * @param {HTMLFormElement} form
 * @param {XMLHttpRequest} request
 * @param {boolean} keep whether the form stays as it is filled in, on the page that answers it
 */
function showAnswer(form, request, keep) {
  const next = request.getResponseHeader("Location");
  const type = request.getResponseHeader("Content-Type") ?? "";
  if (next) return location.assign(next);
  form.removeAttribute("aria-busy");
  if (type.includes("json")) return showRefusal(form, JSON.parse(request.responseText));
  const main = request.status === 200 && new DOMParser().parseFromString(request.responseText, "text/html").querySelector("main");
  if (!main) return showRefusal(form, { detail: "The server did not answer. Nothing here is lost: try again." });
  document.querySelector("main")?.replaceWith(main);
  if (keep) [...main.querySelectorAll("form")].find((fresh) => fresh.getAttribute("action") === form.getAttribute("action"))?.replaceWith(form);
  main.focus();
  scrollTo(0, 0);
}

/**
 * @param {HTMLFormElement} form
 * @param {FormData} body
 * @returns {Promise<XMLHttpRequest>} the request once it has ended, well or badly
 */
function send(form, body) {
  const request = new XMLHttpRequest();
  const bar = Object.assign(document.createElement("progress"), { ariaLabel: "Sending" });
  if (form.enctype === "multipart/form-data") form.append(bar);
  request.upload.onprogress = ({ loaded, total }) => (loaded < total ? (bar.value = loaded / total) : bar.removeAttribute("value"));
  request.open("POST", form.getAttribute("action") ?? location.href);
  request.setRequestHeader("Rung-Form", "1");
  request.send(body);
  return new Promise((resolve) => {
    request.onloadend = () => {
      bar.remove();
      resolve(request);
    };
  });
}

/**
 * If the server was too busy for a request, says so in the form and waits as long as it asks.
 * @param {HTMLFormElement} form
 * @param {XMLHttpRequest} request
 * @returns {Promise<boolean>} whether to send it again
 */
async function waitedForServer(form, request) {
  if (request.status !== 429 || !request.getResponseHeader("Content-Type")?.includes("json")) return false;
  const { error, detail } = JSON.parse(request.responseText);
  if (error !== "busy") return false;
  const textContent = `The server is busy: ${detail}. Keep this page open, and it will be sent again in a moment.`;
  const notice = Object.assign(document.createElement("p"), { className: "notice", role: "status", textContent });
  form.append(notice);
  await new Promise((resolve) => setTimeout(resolve, 1000 * (Number(request.getResponseHeader("Retry-After")) || 1)));
  notice.remove();
  return true;
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented || form.getAttribute("method") !== "post" || form.hasAttribute("data-plain")) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  form.querySelector("[role=alert]")?.remove();
  const lost = await refreshFiles(form);
  if (lost.length > 0) {
    form.removeAttribute("aria-busy");
    return showRefusal(form, { detail: `Changed since you chose it: ${lost.join(", ")}. A browser must be given a changed file again: choose it once more, and send.` });
  }

  const body = new FormData(form, event.submitter);
  let request = await send(form, body);
  while (await waitedForServer(form, request)) request = await send(form, body);
  showAnswer(form, request, event.submitter?.hasAttribute("data-keep") ?? false);
});

// The back button restores a page as it was left, which was while it was sending.
addEventListener("pageshow", () => document.querySelector("form[aria-busy]")?.removeAttribute("aria-busy"));

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && target.form?.hasAttribute("data-instant")) target.form.requestSubmit();
});
