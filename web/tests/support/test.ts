import { test as base, expect } from "@playwright/test";
import { startModel, type Model } from "./model";
import { startServer, type Server } from "./server";

interface Fixtures {
  /** The address of a server that has no data, for this test alone. */
  server: string;
  /** The same server, with its data folder. */
  serverProcess: Server;
  /** A stand-in for a provider, for this test alone. */
  model: Model;
  /** The statuses that the test means to be refused with. Chromium logs each refusal as an error. */
  refusals: number[];
  quiet: void;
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
  serverProcess: async ({ page }, use) => {
    const server = await startServer("serve");
    await use(server);
    // A page that outlived its server would complain of it.
    await page.close();
    await server.stop();
  },
  server: ({ serverProcess }, use) => use(serverProcess.url),
  model: async ({}, use) => {
    const model = await startModel();
    await use(model);
    model.stop();
  },
  refusals: ({}, use) => use([]),

  // Every test fails on an error or a warning in the console, which is also where a breach of the policy shows.
  quiet: [
    async ({ context, refusals }, use) => {
      const complaints: string[] = [];
      context.on("weberror", (thrown) => complaints.push(String(thrown.error())));
      context.on("console", (line) => {
        const isMeant = refusals.some((status) => line.text().includes(`responded with a status of ${status}`));
        if (["error", "warning"].includes(line.type()) && !isMeant) {
          complaints.push(`${line.text()} (${line.location().url})`);
        }
      });
      await use();
      expect(complaints).toEqual([]);
    },
    { auto: true },
  ],
});

export { expect };
