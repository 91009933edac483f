import { test as base, expect, type BrowserContext, type Page } from "@playwright/test";
import { startModel, type Model } from "./model";
import { startServer, type Server } from "./server";

interface Fixtures {
  /** The address of a server that has no data, for this test alone. */
  server: string;
  /** The same server, with its data folder. */
  serverProcess: Server;
  /** Starts a server with more flags, for this test alone. */
  serve: (...flags: string[]) => Promise<Server>;
  /** Opens a page in a browser of its own, which shares no cookie with the others. */
  otherBrowser: () => Promise<Page>;
  /** A stand-in for a provider, for this test alone. */
  model: Model;
  /** The statuses that the test means to be refused with. Chromium logs each refusal as an error. */
  refusals: number[];
  /** Fails the test on an error or a warning in a browser's console. */
  watchConsole: (context: BrowserContext) => void;
}

export const test = base.extend<Fixtures, { demo: string }>({
  // Tests share the demo, so they change nothing in it. It goes on sending a trace every few seconds.
  demo: [
    async ({}, use) => {
      const demo = await startServer("demo");
      await use(demo.url);
      await demo.stop();
    },
    { scope: "worker", timeout: 600_000 },
  ],
  serve: async ({ page, browser }, use) => {
    const servers: Server[] = [];
    await use(async (...flags) => {
      const server = await startServer("serve", flags);
      servers.push(server);
      return server;
    });
    // A page that outlived its server would complain of it.
    await page.close();
    for (const other of browser.contexts().flatMap((context) => context.pages())) await other.close();
    for (const server of servers) await server.stop();
  },
  serverProcess: async ({ serve }, use) => use(await serve()),
  otherBrowser: async ({ browser, watchConsole }, use) => {
    const contexts: BrowserContext[] = [];
    await use(async () => {
      const context = await browser.newContext();
      contexts.push(context);
      watchConsole(context);
      return context.newPage();
    });
    for (const context of contexts) await context.close();
  },
  server: ({ serverProcess }, use) => use(serverProcess.url),
  model: async ({}, use) => {
    const model = await startModel();
    await use(model);
    model.stop();
  },
  refusals: ({}, use) => use([]),

  // Every test fails on an error or a warning in the console, which is also where a breach of the policy shows.
  watchConsole: [
    async ({ context, refusals }, use) => {
      const complaints: string[] = [];
      function watch(context: BrowserContext) {
        context.on("weberror", (thrown) => complaints.push(String(thrown.error())));
        context.on("console", (line) => {
          const isMeant = refusals.some((status) => line.text().includes(`responded with a status of ${status}`));
          if (["error", "warning"].includes(line.type()) && !isMeant) {
            complaints.push(`${line.text()} (${line.location().url})`);
          }
        });
      }
      watch(context);
      await use(watch);
      expect(complaints).toEqual([]);
    },
    { auto: true },
  ],
});

export { expect };
