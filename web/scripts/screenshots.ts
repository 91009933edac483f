// Makes the README's pictures from the demo.

import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { incidentOf } from "../tests/support/api";
import { chromiumPath } from "../tests/support/browser";
import { startServer } from "../tests/support/server";
import { openView } from "../tests/support/views";

const demo = await startServer("demo");
try {
  const incident = await incidentOf(demo.url);
  // Without coloured fringes on its letters, a picture is smaller and scales better.
  const browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--disable-lcd-text"] });
  for (const name of ["overview", "diagnosis", "trace"] as const) {
    const page = await browser.newPage({ viewport: { width: 1366, height: 812 }, reducedMotion: "reduce" });
    await openView(page, demo.url, incident, name);
    await page.screenshot({ path: fileURLToPath(new URL(`../../docs/images/${name}.png`, import.meta.url)) });
    await page.close();
  }
  await browser.close();
} finally {
  await demo.stop();
}
