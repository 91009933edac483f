// Makes the README's pictures from the demo.

import { writeFile } from "node:fs/promises";
import { chromium } from "@playwright/test";
import UPNG from "upng-js";
import { incidentOf } from "../tests/support/api";
import { chromiumPath } from "../tests/support/browser";
import { startServer } from "../tests/support/server";
import { openView } from "../tests/support/views";

/** With a palette, a picture is under half the size. */
function shrunk(png: Buffer): Uint8Array {
  const image = UPNG.decode(new Uint8Array(png).buffer);
  return new Uint8Array(UPNG.encode(UPNG.toRGBA8(image), image.width, image.height, 256));
}

const demo = await startServer("demo");
try {
  const incident = await incidentOf(demo.url);
  // Without coloured fringes on its letters, a picture is smaller and scales better.
  const browser = await chromium.launch({ executablePath: chromiumPath(), args: ["--disable-lcd-text"] });
  for (const name of ["overview", "diagnosis", "trace"] as const) {
    // The proof's last suspect needs more room.
    const height = name === "diagnosis" ? 880 : 812;
    const page = await browser.newPage({ viewport: { width: 1366, height }, reducedMotion: "reduce" });
    await openView(page, demo.url, incident, name);
    await writeFile(new URL(`../../docs/images/${name}.png`, import.meta.url), shrunk(await page.screenshot()));
    await page.close();
  }
  await browser.close();
} finally {
  await demo.stop();
}
