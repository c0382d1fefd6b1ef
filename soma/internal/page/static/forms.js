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
  if (VERDICT.test(error)) notice.append(Object.assign(document.createElement("code"), { textContent: error }));
  notice.append(detail, retryAt ? `\nTry again after ${new Date(retryAt).toLocaleTimeString()}.` : "");
  form.append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

/**
 * @param {HTMLFormElement} form
 * @param {XMLHttpRequest} request
 */
function showAnswer(form, request) {
  const next = request.getResponseHeader("Location");
  const type = request.getResponseHeader("Content-Type") ?? "";
  if (next) return location.assign(next);
  form.removeAttribute("aria-busy");
  if (type.includes("json")) return showRefusal(form, JSON.parse(request.responseText));
  const main = request.status === 200 && new DOMParser().parseFromString(request.responseText, "text/html").querySelector("main");
  if (!main) return showRefusal(form, { detail: "The server did not answer. Nothing here is lost: try again." });
  document.querySelector("main")?.replaceWith(main);
  main.focus();
  scrollTo(0, 0);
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

  const request = new XMLHttpRequest();
  const bar = Object.assign(document.createElement("progress"), { ariaLabel: "Sending" });
  if (form.enctype === "multipart/form-data") form.append(bar);
  request.upload.onprogress = ({ loaded, total }) => (loaded < total ? (bar.value = loaded / total) : bar.removeAttribute("value"));
  request.onloadend = () => {
    bar.remove();
    showAnswer(form, request);
  };
  request.open("POST", form.getAttribute("action") ?? location.href);
  request.setRequestHeader("Rung-Form", "1");
  request.send(new FormData(form, event.submitter));
});

// The back button restores a page as it was left, which was while it was sending.
addEventListener("pageshow", () => document.querySelector("form[aria-busy]")?.removeAttribute("aria-busy"));

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && target.form?.hasAttribute("data-instant")) target.form.requestSubmit();
});
