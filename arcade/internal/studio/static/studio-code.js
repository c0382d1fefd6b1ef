// The code editor. It lives in a shadow root, where CodeMirror needs no inline styles.

import { libraries as cm } from "./studio-libraries.js";

/** @type {Record<string, () => unknown>} */
const LANGUAGES = {
  js: cm.javascript, mjs: cm.javascript, jsx: () => cm.javascript({ jsx: true }),
  ts: () => cm.javascript({ typescript: true }), tsx: () => cm.javascript({ typescript: true, jsx: true }),
  html: cm.html, svg: cm.html, css: cm.css, json: cm.json,
};

const { tags } = cm;
const LOOK = [
  cm.EditorView.theme({
    "&": { height: "100%", fontSize: "13px" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
    ".cm-gutters, .cm-panels, .cm-tooltip": { background: "var(--surface)", color: "var(--muted)", borderColor: "var(--line)" },
    ".cm-button, .cm-textfield, .cm-foldPlaceholder": { background: "var(--sunken)", color: "var(--ink)" },
    ".cm-activeLine, .cm-activeLineGutter": { background: "color-mix(in srgb, var(--ink) 4%, transparent)" },
    ".cm-selectionBackground": { background: "color-mix(in srgb, var(--brand) 25%, transparent) !important" },
    ".cm-cursor": { borderColor: "var(--ink)" },
  }),
  cm.syntaxHighlighting(cm.HighlightStyle.define([
    { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
    { tag: [tags.keyword, tags.tagName], color: "light-dark(#8a36a8, #d9a2f0)" },
    { tag: [tags.string, tags.regexp], color: "var(--good)" },
    { tag: [tags.number, tags.bool, tags.null, tags.attributeName], color: "var(--accent)" },
    { tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.definition(tags.propertyName)], color: "light-dark(#14609e, #7cc4f8)" },
  ])),
];

export class Code {
  /** The name of the text on show. */
  name = "";
  /** @type {Map<string, any>} Each text keeps its cursor and its undo history. */
  #states = new Map();
  #view;
  #onChange;

  /**
   * @param {HTMLElement} host
   * @param {(name: string, text: string) => void} onChange
   */
  constructor(host, onChange) {
    const root = host.attachShadow({ mode: "open" });
    this.#view = new cm.EditorView({ root, parent: root });
    this.#onChange = onChange;
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  show(name, text) {
    const view = this.#view;
    if (name !== this.name) {
      this.#states.set(this.name, view.state);
      view.setState(this.#states.get(name) ?? this.#start(name, text));
      this.name = name;
    }
    if (!view.state.doc.eq(view.state.toText(text))) view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    view.dispatch(cm.setDiagnostics(view.state, []));
  }

  /**
   * Marks a line of the text on show, and puts the cursor there.
   * @param {number} number
   * @param {string} message
   */
  blame(number, message) {
    const view = this.#view;
    const { from, to } = view.state.doc.line(Math.min(Math.max(number, 1), view.state.doc.lines));
    view.dispatch(cm.setDiagnostics(view.state, [{ from, to, severity: "error", message }]), { selection: { anchor: from }, scrollIntoView: true });
    view.focus();
  }

  /**
   * @param {string} name
   * @param {string} doc
   */
  #start(name, doc) {
    const extensions = [
      cm.basicSetup, LOOK, cm.lintGutter(), cm.EditorView.lineWrapping, LANGUAGES[name.split(".").pop() ?? ""]?.() ?? [],
      cm.EditorView.contentAttributes.of({ "aria-label": name, tabindex: "0" }),
      cm.EditorView.updateListener.of((/** @type {any} */ update) => update.docChanged && this.#onChange(name, update.state.doc.toString())),
    ];
    return cm.EditorState.create({ doc, extensions });
  }
}
