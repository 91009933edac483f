import { settle } from "./support/api";
import { drawer, expectAccessible, region, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { chat, message, send, type Span } from "./support/traces";

const SCRIPT = "<script>document.title = 'planted'</script>";

/** Markup in every place that a sender fills. Whatever it could load is at `bait`. */
function markedUp(bait: string, extra: string): Span {
  const html = `${SCRIPT}<img id="planted" src="${bait}/img"><iframe id="planted" src="${bait}/frame"></iframe>`;
  const markdown = `![pixel](${bait}/pixel) [run](javascript:document.title='planted') **bold**`;
  const picture = { type: "uri", modality: "image", uri: `${bait}/picture` };
  const call = chat(
    [message("system", `<style>@import "${bait}/css"</style> ${extra}`), message("user", html, picture)],
    message("assistant", `${markdown}\n\n${html}`),
    { "session.id": "marked-up", feature: html },
  );
  return { ...call, name: html, error: html };
}

for (const bypassCSP of [false, true]) {
  test.describe(bypassCSP ? "without the content security policy" : "as served", () => {
    test.use({ bypassCSP });

    test("a prompt full of markup is shown as text, and loads nothing", async ({ page, server }) => {
      const baited: string[] = [];
      page.on("request", (request) => void (request.url().includes("/bait/") && baited.push(request.url())));
      const baseline = await send(server, markedUp(`${server}/bait`, "<i id=planted>"));
      const id = await send(server, markedUp(`${server}/bait`, "<b id=planted>"));
      await settle(server);
      async function expectInert() {
        await expect(page.locator("#planted, iframe, a[href^='javascript']")).toHaveCount(0);
        await expect(page).toHaveTitle(/tellwhy$/);
        expect(baited).toEqual([]);
      }

      await page.goto(`${server}/traces`);
      await expect(traceRows(page).first()).toContainText(SCRIPT);
      await traceRows(page).first().click();
      const span = region(drawer(page), "Span");
      await expect(span.locator("strong")).toHaveText("bold");
      await expect(span).toContainText(`[image: pixel, ${server}/bait/pixel]`);
      await expect(span).toContainText(`not loaded: ${server}/bait/picture`);
      await expectInert();
      if (!bypassCSP) await expectAccessible(page);

      for (const path of [`traces/${id}?tab=attributes`, "sessions/marked-up", `diff/${baseline}/${id}`, "bill"]) {
        await page.goto(`${server}/${path}`);
        await expect(page.getByRole("main")).toContainText(SCRIPT);
        await expectInert();
      }
    });
  });
}

test("the policy allows nothing inline and no other origin", async ({ request, server }) => {
  const policy = (await request.get(`${server}/traces`)).headers()["content-security-policy"];
  expect(policy).toContain("default-src 'none'; script-src 'self'; style-src 'self'");
  expect(policy).not.toMatch(/unsafe|http|\*/);
});
