import { ask, startSession, type Schemas } from "./support/api";
import { listen } from "./support/http";
import { smallExport } from "./support/otlp";
import { expect, test } from "./support/test";

for (const hasKeys of [false, true]) {
  test(`${hasKeys ? "with" : "without"} keys, another origin sends once it is listed, and never reads`, async ({
    page,
    browser,
    server,
  }) => {
    const admin = { name: "owner", role: "admin" };
    const key = hasKeys ? (await ask<Schemas["ShownKey"]>(server, "/keys", admin)).key : undefined;
    if (key) await startSession(page, server, { key });
    const site = await listen((_, response) => response.writeHead(200, { "Content-Type": "text/html" }).end("A shop"));
    // Chromium logs each request that it blocks, so this page is not one whose console is watched.
    const shop = await browser.newPage();
    await shop.goto(site.url);

    // Even a key that may read is of no use for that from another origin.
    const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
    const fetchFromShop = (path: string, body?: object) =>
      shop.evaluate(
        ({ url, init }) =>
          fetch(url, init).then(
            ({ status }) => status,
            () => "blocked",
          ),
        { url: server + path, init: { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) } },
      );
    const [early, late] = ["aa".repeat(16), "bb".repeat(16)] as const;

    try {
      expect(await fetchFromShop("/v1/traces", smallExport(early, "Too early?"))).toBe("blocked");

      await page.goto(`${server}/settings?tab=browsers`);
      await page.getByRole("combobox", { name: "Origins" }).fill(site.url);
      await page.keyboard.press("Enter");
      await page.getByRole("button", { name: "Save", exact: true }).click();
      await expect(page.getByText("Saved", { exact: true })).toBeVisible();

      await expect.poll(() => fetchFromShop("/v1/traces", smallExport(late, "And now?"))).toBe(200);
      const { traces } = await ask<Schemas["TraceList"]>(server, "/traces", undefined, key);
      expect(traces.map(({ trace_id }) => trace_id)).toEqual([late]);
      expect(await fetchFromShop("/api/v1/scores", { trace_id: late, name: "thumbs", value: 1 })).toBe(200);

      for (const path of ["/traces", `/traces/${late}`, "/scores", "/whoami"]) {
        expect(await fetchFromShop(`/api/v1${path}`)).toBe("blocked");
      }
      expect(await fetchFromShop("/api/v1/sql", { sql: "SELECT 1" })).toBe("blocked");
    } finally {
      await shop.context().close();
      await site.stop();
    }
  });
}
