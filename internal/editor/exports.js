// What pages take from CodeMirror and node-diff3.

export { EditorView, basicSetup } from "codemirror";
export { EditorState } from "@codemirror/state";
export { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
export { lintGutter, setDiagnostics } from "@codemirror/lint";
export { css } from "@codemirror/lang-css";
export { html } from "@codemirror/lang-html";
export { javascript } from "@codemirror/lang-javascript";
export { json } from "@codemirror/lang-json";
export { tags } from "@lezer/highlight";
export { diff3Merge } from "node-diff3";
