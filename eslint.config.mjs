// ESLint and its plugins are installed in .tools, by `make interop-tools`.

import { createRequire } from "node:module";

const require = createRequire(new URL(".tools/node/", import.meta.url));
const js = require("@eslint/js");
const globals = require("globals");

export default [
  { ignores: [".tools/", "**/bundle/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-var": "error",
      "prefer-const": "error",
      // Users' text stays text.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
];
