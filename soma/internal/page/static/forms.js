// Forms work without this script. With it, a refusal appears in the form, which
// keeps what was typed and chosen; uploads show progress; and files can be dropped.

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

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (event.defaultPrevented || form.getAttribute("method") !== "post" || form.hasAttribute("data-plain")) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  form.querySelector("[role=alert]")?.remove();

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

/** @param {HTMLInputElement} input */
function listFiles(input) {
  const lines = [...(input.files ?? [])].map(({ name, size }) => `${name} · ${size.toLocaleString("en")} bytes`);
  input.closest(".drop")?.querySelector("output")?.replaceChildren(lines.join("\n"));
}

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.type === "file") listFiles(target);
  if (target instanceof HTMLSelectElement && target.form?.hasAttribute("data-instant")) target.form.requestSubmit();
});

/**
 * A dropped folder stands for the files directly inside it.
 * @param {DataTransferItem} item
 * @returns {Promise<File[]>}
 */
async function filesOf(item) {
  const entry = item.webkitGetAsEntry();
  if (!entry?.isDirectory) return [item.getAsFile()].filter((file) => file !== null);
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Promise<File>[]} */
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return Promise.all(files);
    for (const child of batch.filter(({ isFile, name }) => isFile && !name.startsWith("."))) {
      files.push(new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (child).file(resolve, reject)));
    }
  }
}

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, async (event) => {
    const zone = event.target instanceof Element && event.target.closest(".drop");
    const input = zone && zone.querySelector("input");
    if (!input) return;
    event.preventDefault();
    zone.classList.toggle("over", type === "dragover");
    if (type !== "drop") return;

    // Files dropped one after another add up, and one of the same name is replaced.
    const dropped = (await Promise.all([...(event.dataTransfer?.items ?? [])].map(filesOf))).flat();
    const files = input.multiple ? [...(input.files ?? []), ...dropped] : dropped.slice(0, 1);
    const chosen = new DataTransfer();
    for (const file of new Map(files.map((file) => [file.name, file])).values()) chosen.items.add(file);
    input.files = chosen.files;
    listFiles(input);
  });
}
