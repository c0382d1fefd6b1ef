// Studio's panels: preview, test, history, publishing and the copilot.

import { byId, make } from "./arcade-dom.js";
import { call, complain, draft, open, save, say, task } from "./studio-bench.js";
import { THUMBNAIL, textsOf } from "./studio-draft.js";
import { fromPicture, fromTitle } from "./studio-thumbnail.js";

/** @param {string} id */
const formOf = (id) => /** @type {HTMLFormElement} */ (byId(id));
/** @type {(text: string, tone?: string) => HTMLElement} */
const notice = (text, tone = "") => make("p", { className: `notice verbatim ${tone}` }, text);

// Preview

const seats = /** @type {HTMLSelectElement} */ (byId("seat"));

async function preview() {
  const address = `/studio/${draft.project.id}/preview`;
  const compiled = await fetch(address, { headers: { "Rung-Form": "1" } });
  if (!compiled.ok) throw new Error((await compiled.json()).detail);
  const { kind, runtime } = draft.project.document;
  /** @type {{observations: {visibleState: unknown}[]}} */
  const { observations } = kind === "browser" && !runtime ? { observations: [] } : await call("GET", "/opening");
  seats.replaceChildren(...observations.map((_, seat) => new Option(`Seat ${seat + 1}`, "", false, seat === seats.selectedIndex)));

  const frame = make("iframe", { title: "The game's own page", src: address });
  frame.sandbox.add("allow-scripts");
  frame.onload = seats.onchange = () => {
    const observation = observations[seats.selectedIndex];
    const scene = { state: observation?.visibleState, observation, match: { status: "running", seats: [] }, inputEnabled: true };
    frame.contentWindow?.postMessage({ type: "arcade.authoritative-state", mode: "control", controllerKind: "human", ...scene }, "*");
  };
  byId("screen").replaceChildren(frame);
}

addEventListener("message", ({ source, data }) => {
  if (source !== byId("screen").querySelector("iframe")?.contentWindow) return;
  if (data?.type === "arcade.runtime" && data.status === "error") say(`The game's page failed: ${String(data.message).slice(0, 500)}`, "bad");
  if (data?.type === "arcade.action") say(`That would play ${JSON.stringify(data.action)?.slice(0, 200)}. Playtest to see what comes of it.`);
});

const saveAndPreview = task(() => save().then(preview));
byId("save").onclick = saveAndPreview;
addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && event.key === "s" && saveAndPreview(event));

byId("playtest").onclick = task(async () => {
  await save();
  location.assign(`/play/${(await call("POST", "/playtests", {})).id}`);
});

// Test

formOf("test").onsubmit = task(async () => {
  byId("report").replaceChildren();
  await save();
  const { seed, steps } = formOf("test");
  const report = await call("POST", "/runs", { seed: seed.value, steps: steps.valueAsNumber });
  const { medianMs, p95Ms, maximumMs, simulationBudgetMs } = report.timing;
  const facts = [
    ["The game", report.status === "running" ? "had not ended" : report.status],
    ["Steps played", `${report.steps} of ${report.requestedSteps}${report.truncated ? ", cut short by time" : ""}`],
    ["A step, median", `${medianMs.toFixed(1)} ms`],
    ["95th percentile and most", `${p95Ms.toFixed(1)} and ${maximumMs.toFixed(1)} ms`],
    ...(simulationBudgetMs ? [["A step may take", `${simulationBudgetMs.toFixed(1)} ms`]] : []),
  ];
  const failed = report.status === "failed";
  const verdict = failed ? "The rules failed." : report.deterministic ? "Both runs agree." : "The two runs differ: all chance must come from the seed.";
  byId("report").replaceChildren(
    notice(verdict, report.deterministic && !failed ? "good" : "bad"),
    make("dl", { className: "facts" }, ...facts.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)])),
    ...report.warnings.map((/** @type {string} */ warning) => notice(warning)),
  );
  if (failed) complain(report.warnings[0]);
});

// History

async function showHistory() {
  /** @type {{revisions: import("./studio-draft.js").Project[]}} */
  const { revisions } = await call("GET", "/revisions");
  const texts = revisions.map(({ document }) => textsOf(document));
  byId("revisions").replaceChildren(...revisions.map(({ revision, updatedAt }, i) => {
    const changed = Object.keys({ ...texts[i], ...texts[i + 1] }).filter((name) => texts[i][name] !== texts[i + 1]?.[name]);
    const onclick = () => {
      if (draft.isChanged && !confirm("Drop your unsaved changes?")) return;
      draft.texts = { ...texts[i] };
      open();
    };
    return make("div", { className: "stack tight" },
      make("div", { className: "spread" },
        make("b", {}, `Revision ${revision}`),
        make("button", { type: "button", className: "small", ariaLabel: `Restore revision ${revision}`, onclick }, "Restore")),
      make("small", {}, `${new Date(updatedAt).toLocaleString()} · ${changed.join(", ") || "no change"}`));
  }));
}

// Publish

const details = formOf("details");
const fields = /** @type {Record<string, HTMLInputElement>} */ (/** @type {unknown} */ (details.elements));

function showThumbnail() {
  const source = draft.texts[THUMBNAIL];
  Object.assign(byId("thumbnail"), { hidden: !source }, source && { src: source });
}

async function showDetails() {
  const { title = "", description = "", distribution } = draft.settings;
  [fields.title.value, fields.description.value] = [title, description];
  fields.license.value = distribution?.license ?? "all-rights-reserved";
  fields.remixing.checked = distribution?.remixing === "allowed";
  showThumbnail();
  const { isPublished } = await call("GET", "/publication");
  byId("unpublish").hidden = byId("play").hidden = !isPublished;
}

/** @param {string} url */
function setThumbnail(url) {
  draft.set(THUMBNAIL, url);
  showThumbnail();
  open();
}

details.oninput = task(() => {
  const { settings } = draft;
  const distribution = { ...settings.distribution, license: fields.license.value, remixing: fields.remixing.checked ? "allowed" : "disabled" };
  draft.settings = { ...settings, title: fields.title.value, description: fields.description.value, distribution };
  open();
});
fields.picture.onchange = task(async () => fields.picture.files?.[0] && setThumbnail(await fromPicture(fields.picture.files[0])));
byId("poster").onclick = task(() => setThumbnail(fromTitle(fields.title.value)));
details.onsubmit = task(async () => {
  await save();
  await call("POST", "/publish");
  await showDetails();
  say(`Revision ${draft.project.revision} is published.`, "good");
});
byId("unpublish").onclick = task(async () => {
  await call("POST", "/unpublish");
  await showDetails();
  say("The game is out of the catalog.");
});

// Copilot

formOf("copilot").onsubmit = task(async () => {
  await save();
  const { prompt, publish } = formOf("copilot");
  byId("reply").replaceChildren(make("progress", { ariaLabel: "Writing" }));
  const result = await call("POST", "/copilot", { prompt: prompt.value, publish: publish.checked }).finally(() => byId("reply").replaceChildren());
  draft.rebase(result.project);
  open();
  byId("reply").replaceChildren(
    notice(`${result.reply}\nSaved as revision ${result.project.revision}${result.release ? ", and published" : ""}.`, "good"),
    ...result.attempts.slice(0, -1).map((/** @type {{problem: string}} */ { problem }) => notice(`Mended on the way: ${problem}`)),
    ...(result.warnings ?? []).map((/** @type {string} */ warning) => notice(warning)),
  );
  await preview();
});

/** @type {Record<string, () => Promise<void>>} */
const fillers = { history: showHistory, publish: showDetails };
const tabs = [...byId("panels").querySelectorAll("button")];
for (const tab of tabs) {
  tab.onclick = task(async () => {
    await fillers[tab.dataset.panel ?? ""]?.();
    for (const other of tabs) {
      other.ariaPressed = String(other === tab);
      byId(`panel-${other.dataset.panel}`).hidden = other !== tab;
    }
  });
}

// The editor may take seconds to arrive, and until now a press would have done nothing.
for (const button of [...tabs, ...["playtest", "save", "add", "remove"].map(byId)]) button.removeAttribute("disabled");
open();
task(preview)();
