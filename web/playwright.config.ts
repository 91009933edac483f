import { defineConfig } from "@playwright/test";
import { chromiumPath } from "./tests/support/browser";

export default defineConfig({
  testDir: "tests",
  // One worker, so that the demo starts once.
  workers: 1,
  forbidOnly: true,
  // A failure waits out its time, so a run that cannot work stops early.
  maxFailures: 5,
  reporter: "list",
  // No test is about speed. These are long enough for a debug binary on a busy machine.
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    launchOptions: { executablePath: chromiumPath() },
    viewport: { width: 1366, height: 800 },
    contextOptions: { reducedMotion: "reduce" },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
  },
});
