import { defineConfig } from "@playwright/test";
import usual from "./playwright.config";

// This test needs a real model, so it is no part of `npm test`. examples/fix-a-prompt/README.md has its set-up.
export default defineConfig(usual, {
  testDir: "tests/real-model",
  testMatch: "fix-a-prompt.ts",
  timeout: 1_800_000,
  // The page scrolls inside its frame, so only a tall window gives a screenshot of a whole step.
  use: { viewport: { width: 1366, height: 1200 } },
  webServer: {
    command: "python model.py",
    env: { HF_HUB_DISABLE_TELEMETRY: "1" },
    cwd: "../examples/fix-a-prompt",
    url: "http://127.0.0.1:8089/health",
    reuseExistingServer: true,
    // The first run downloads the model.
    timeout: 600_000,
  },
});
