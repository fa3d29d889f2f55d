import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: ["cli/web/static/**"], languageOptions: { globals: globals.browser } },
  {
    // Foundry runs it, after the list of characters that Vitae puts before it.
    files: ["src/vitae_ledger/files/macro.js"],
    languageOptions: { globals: { characters: "readonly", game: "readonly", ui: "readonly" } },
  },
];
