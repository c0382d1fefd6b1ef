// The editor's half of Studio: files, saving, and mistakes shown at their line.

import { byId, make } from "./arcade-dom.js";
import { Draft, SETTINGS, SOURCES, THUMBNAIL } from "./studio-draft.js";
import { libraries } from "./studio-libraries.js";
import { Plain } from "./studio-plain.js";

const Editor = libraries ? (await import("./studio-code.js")).Code : Plain;

export const draft = new Draft(JSON.parse(byId("studio").dataset.project ?? ""));

const code = new Editor(byId("editor"), (name, text) => {
  draft.set(name, text);
  showState();
});

/**
 * Calls one of the project's routes, and throws the host's words if it refuses.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  const response = await fetch(`/arcade/v1/projects/${draft.project.id}${path}`, {
    method,
    headers: { "Content-Type": "application/json", ...(method === "GET" ? {} : { "If-Match": String(draft.project.revision) }) },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server does not answer. Your work is kept in this browser.");
  });
  const answer = await response.json();
  if (response.ok) return answer;
  const causes = (answer.violations ?? []).map((/** @type {any} */ { field, message }) => `${field}: ${message}`);
  throw Object.assign(new Error(causes.join("\n") || answer.detail), { isStale: Boolean(answer.resourceVersion) });
}

/**
 * @param {string} text
 * @param {"good" | "bad" | ""} [tone]
 */
export function say(text, tone = "") {
  Object.assign(byId("message"), { textContent: text, hidden: !text, className: `notice verbatim ${tone}` });
}

/**
 * Shows a mistake, at its line if it names one of the project's files.
 * @param {string} message
 */
export function complain(message) {
  say(message, "bad");
  for (const [, file, line] of message.matchAll(/([\w./-]+):(\d+)/g)) {
    const name = [SOURCES + file, file].find((name) => Object.hasOwn(draft.texts, name));
    if (!name) continue;
    open(name);
    return code.blame(Number(line), message);
  }
}

let queue = Promise.resolve();

/**
 * Makes an event's handler of some work, which waits for the work before it.
 * @param {() => unknown} work
 * @returns {(event?: Event) => void}
 */
export function task(work) {
  return (event) => {
    event?.preventDefault();
    queue = queue.then(async () => {
      document.body.ariaBusy = "true";
      try {
        await work();
      } catch (error) {
        complain(/** @type {Error} */ (error).message);
      }
      document.body.ariaBusy = null;
    });
  };
}

/** @param {string} [name] Default: the text on show, if it is still there. */
export function open(name = code.name) {
  const names = [name, SOURCES + draft.project.document.runtime?.entryFile, SETTINGS];
  const shown = names.find((name) => name in draft.texts) ?? SETTINGS;
  code.show(shown, draft.texts[shown]);
  showState();
}

function showState() {
  const unsaved = draft.keep() ? "unsaved changes" : "unsaved changes, too large for this browser to keep";
  byId("state").textContent = `Revision ${draft.project.revision} · ${draft.isChanged ? unsaved : "saved"}`;
  byId("title").textContent = draft.project.document.title;
  byId("remove").hidden = code.name === SETTINGS;
  const names = Object.keys(draft.texts).filter((name) => name !== THUMBNAIL);
  const tab = (/** @type {string} */ name) => {
    const className = draft.texts[name] === draft.base[name] ? "" : "changed";
    const onclick = () => {
      open(name);
      /** @type {HTMLElement} */ (byId("files").children[names.indexOf(name)]).focus();
    };
    return make("button", { type: "button", className, ariaPressed: String(name === code.name), onclick }, name.replace(SOURCES, ""));
  };
  byId("files").replaceChildren(...names.map(tab));
}

/** Saves what has changed. If someone else has saved meanwhile, their changes are merged in first. */
export async function save() {
  say("");
  while (draft.isChanged) {
    const sent = { ...draft.texts };
    try {
      draft.rebase(await call("PUT", "", draft.document()), sent); // Typing goes on while it is sent.
      break;
    } catch (error) {
      if (!(/** @type {{isStale?: boolean}} */ (error).isStale)) throw error;
      draft.rebase(await call("GET", ""));
      say(`Someone else saved revision ${draft.project.revision}. Their changes are merged with yours.`);
    }
  }
  open();
}

const naming = /** @type {HTMLFormElement} */ (byId("naming"));
byId("add").onclick = () => {
  naming.hidden = !naming.hidden;
  naming.path.focus();
};
naming.onsubmit = task(() => {
  const name = SOURCES + naming.path.value;
  draft.set(name, draft.texts[name] ?? "");
  naming.hidden = true;
  naming.reset();
  open(name);
});
byId("remove").onclick = () => {
  if (!confirm(`Remove ${code.name.replace(SOURCES, "")}? Saved revisions keep it.`)) return;
  draft.set(code.name, undefined);
  open();
};
