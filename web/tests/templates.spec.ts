import type { Page } from "@playwright/test";
import { ask, settle, type Schemas } from "./support/api";
import { choose, expectAccessible, goTo, region, rowsOf } from "./support/page";
import { RULES, shopCall, type Request } from "./support/shop";
import { expect, test } from "./support/test";
import { exchange, sendAll, times, type Trace } from "./support/traces";

const requests = (size: number, trace: Omit<Trace, "root">, request?: Request) =>
  times(size, (index) => ({ ...trace, root: shopCall(index, request) }));

const inferredVersions = (page: Page) => page.getByRole("region", { name: /^Text \w{8}$/ });

test("an inferred template shows its slots, its edit, its figures and its releases", async ({ page, server }) => {
  const markup = "<b id=planted>Be brief.</b>";
  const edit = { ending: ` ${markup}`, attributes: { "gen_ai.usage.output_tokens": 30 } };
  const ids = await sendAll(server, [
    ...requests(20, { release: "v1", minutesAgo: 30 }),
    ...requests(12, { release: "v2", minutesAgo: 20 }, edit),
    ...requests(12, { release: "v2, again", minutesAgo: 10 }, edit),
  ]);
  const scores = ids.map((trace_id, index) => ({ trace_id, name: "faithfulness", value: index < 20 ? 0.9 : 0.6 }));
  await ask(server, "/scores", scores);
  await settle(server);

  await page.goto(`${server}/templates`);
  await expect(region(page, "travel-agent: last call")).toContainText(/inferred.*2 versions/);
  const [latest, first] = [inferredVersions(page).first(), inferredVersions(page).last()];
  await expect(first).toContainText(`You help {value}. Today is {date}. ${RULES}`);
  await expect(first.locator("mark")).toHaveText(["{value}", "{date}", "{documents}", "{value}", "{question}"]);
  await expect(first).toContainText(/20 traces · v1.*Faithfulness, 20 scored0\.90Cost per call\$0\.0038/);
  await expect(latest.getByRole("insertion")).toHaveText(markup);
  await expect(page.locator("#planted")).toHaveCount(0);
  await expect(latest).toContainText("Faithfulness, 24 scored0.60−0.30 from text");
  await expect(latest).toContainText("Cost per call$0.0033−$0.0005 from text");
  await expect(page.getByRole("main")).not.toContainText("sample");
  await expectAccessible(page);

  await latest.getByRole("link", { name: "Traces of its releases" }).click();
  await expect(page.getByRole("main")).toContainText("24 traces");
  await page.goBack();
  await latest.getByRole("link", { name: "Compare the releases" }).click();
  await expect(page.getByText("20 and 24 traces, within service=travel-agent")).toBeVisible();
  await page.getByRole("link", { name: "All that changed" }).click();
  await expect(rowsOf(page, "Changes").filter({ hasText: "Be brief" })).toContainText(
    "fixed text of the user’s message",
  );

  const { key } = await ask<Schemas["ShownKey"]>(server, "/keys", { name: "finance", role: "metadata" });
  await page.goto(`${server}/templates`);
  await page.getByLabel("Key", { exact: true }).fill(key);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(latest).toContainText(/0\.60.*Text hidden by your role/);
  await expect(page.getByRole("main")).not.toContainText(/You help|Be brief/);
});

test("within a release, times separate versions only if they do not overlap", async ({ page, server }) => {
  const over = (minutesAgo: number, size: number, rules: string) =>
    times(size, (index) => ({ minutesAgo: minutesAgo - index / 10, root: shopCall(index, { rules }) }));
  await sendAll(server, [
    ...over(50, 20, RULES),
    ...over(40, 25, `${RULES} Always sign with the name of the shop.`),
    ...over(30, 30, `${RULES} Offer to open a ticket for them.`),
    ...over(29, 30, `${RULES} Say which article you have used.`),
  ]);
  await settle(server);

  await page.goto(`${server}/templates`);
  await expect(inferredVersions(page)).toHaveCount(4);
  for (const mixed of [inferredVersions(page).nth(0), inferredVersions(page).nth(1)]) {
    await expect(mixed).toContainText("No filter finds only its traces");
    await expect(mixed.getByRole("link")).toHaveText(["An example"]);
  }
  const second = inferredVersions(page).nth(2);
  await second.getByRole("link", { name: "Traces of its period" }).click();
  await expect(page.getByRole("main")).toContainText("25 traces");
  await page.goBack();
  await second.getByRole("link", { name: "Compare the periods" }).click();
  await expect(page.getByText(/^20 and 25 traces/)).toBeVisible();
});

test("each of a trace's templates has its own versions and cost", async ({ page, server }) => {
  const call = (id: string, version: string, tokens: number, at: number) => ({
    ...exchange("Where to?", "Lisbon.", {
      prompt_template_id: id,
      prompt_template_version: version,
      "gen_ai.usage.input_tokens": tokens,
      "gen_ai.usage.output_tokens": 0,
    }),
    at,
  });
  const trace = (index: number) => ({
    minutesAgo: 10 - index,
    root: {
      name: "request",
      children: [call("router", "3", 100, 0), call("answer", index < 3 ? "7" : "8", 1000, 1000)],
    },
  });
  await sendAll(server, times(5, trace));
  await settle(server);

  await page.goto(`${server}/templates`);
  const answer = region(page, "answer");
  await expect(answer.getByRole("heading", { level: 3 })).toHaveText(["Version 8", "Version 7"]);
  await expect(region(page, "router").getByRole("heading", { level: 3 })).toHaveText(["Version 3"]);
  await expect(region(page, "Version 3")).toContainText(/5 traces.*Cost per call\$0\.00025/);
  await expect(region(answer, "Version 8")).toContainText(/2 traces.*Cost per call\$0\.0025.*Cost per trace\$0\.00275/);
  await expect(page.getByText("inferred")).toBeHidden();

  await choose(page, "Template", "answer");
  await expect(region(page, "router")).toBeHidden();
  await region(page, "Version 7").getByRole("link", { name: "Traces", exact: true }).click();
  await expect(page.getByRole("main")).toContainText("3 traces");
  await page.goBack();
  await page.getByRole("link", { name: "Was it the template?" }).click();
  await expect(page.getByText("template_version=answer@7 → template_version=answer@8", { exact: true })).toBeVisible();
  await expect(page.getByText("3 and 2 traces", { exact: true })).toBeVisible();
});

test("figures and shares that come from a sample say so", async ({ page, server }) => {
  await sendAll(server, requests(320, {}));
  await settle(server);
  await page.goto(`${server}/templates`);
  await expect(page.getByText("The figures are from a sample: 300 of 320 traces.")).toBeVisible();
  await expect(inferredVersions(page)).toContainText("about 320 traces, 300 sampled");

  await goTo(page, "Cost");
  await expect(region(page, "By source")).toContainText("Retrieved");
  await expect(page.getByRole("main")).not.toContainText("estimates");
  // The bill samples only more traces than a test can send, so its reply is given a smaller count.
  await page.route(/\/api\/v1\/bill\?/, async (route) => {
    const body = await (await route.fetch()).text();
    const sampled = body.replace('"sources_inferred_from":320', '"sources_inferred_from":100');
    await route.fulfill({ contentType: "application/json", body: sampled });
  });
  await page.reload();
  for (const name of ["By source", "Breakdown"]) {
    await expect(region(page, name)).toContainText(/shares are estimates.*100 of 320 traces/);
  }
});
