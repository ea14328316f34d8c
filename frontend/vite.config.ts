import { defineConfig } from "vitest/config";

export default defineConfig({
  // The seeded runs of random faults take seconds on a busy machine.
  test: { testTimeout: 60_000 },
  build: {
    outDir: "../annotator/annotations/static/editor",
    emptyOutDir: true,
    modulePreload: false,
    // Lowering light-dark() would break the theme switch.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    rolldownOptions: {
      input: "src/main.tsx",
      output: {
        entryFileNames: "editor.js",
        assetFileNames: "editor[extname]",
        // Chromium then compiles every function while the script loads, and not at its first call.
        postBanner: "//# allFunctionsCalledOnLoad",
      },
    },
  },
});
