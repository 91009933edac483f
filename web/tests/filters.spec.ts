import { splitFilters } from "../src/filters/conditions";
import { settle } from "./support/api";
import { region, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, sendAll } from "./support/traces";

test("a text is split only between filters", () => {
  const several = [
    ["tenant=acme", "error=true"],
    ["tenant = Acme Inc", "cost_usd > 0.01", "score.tone[v2]<0.5"],
    ['tenant="a b=c"', "user_id='x y=z'", "feature=it's"],
    ["release in (a, b)", "(error=true or cost_usd>1)", "tenant in (c)"],
  ];
  for (const filters of several) {
    for (const between of [" ", ", ", " AND ", " && "]) expect(splitFilters(filters.join(between))).toEqual(filters);
  }
  for (const one of ["tenant=a,b", "tenant=a or tenant=b", "release=v1 (beta)", "attr.url=/a?b=1&c=2"]) {
    expect(splitFilters(one)).toEqual([one]);
  }
});

test("the filter box takes several filters, quotes and lists, and links stay exact", async ({
  page,
  server,
  refusals,
}) => {
  refusals.push(400);
  const odd = ["acme, globex", '"acme"', "acme error=false", "Big Co"];
  const of = (tenant_id: string, question = `Of ${tenant_id}?`) =>
    exchange(question, "Yes.", { tenant_id, "session.id": tenant_id });
  const ids = await sendAll(server, [
    ...odd.map((tenant) => ({ root: of(tenant) })),
    { root: of("acme"), minutesAgo: 2 },
    { root: { ...of("acme", "Failed?"), error: "timeout" }, minutesAgo: 3 },
    { root: of("globex"), minutesAgo: 4 },
  ]);
  await settle(server);
  const filter = page.getByLabel("Filter", { exact: true });
  const pills = page.locator(".mantine-Pill-label");
  async function enter(text: string) {
    await page.goto(`${server}/traces`);
    await filter.fill(text);
    await filter.press("Enter");
  }

  await enter("tenant=acme error=true");
  await expect(pills).toHaveText(["tenant=acme", "error=true"]);
  await expect(traceRows(page)).toHaveText([/Failed/]);

  await enter("tenant=acme error=false");
  await expect(pills).toHaveText(["tenant=acme error=false"]);

  await enter("tenant=“Big Co”");
  await expect(traceRows(page)).toHaveText([/Of Big Co/]);

  await enter("tenant=acme eror=true");
  await expect(filter).toHaveAccessibleDescription(/eror/);
  await enter("tenant=ac*");
  await expect(filter).toHaveAccessibleDescription(/no wildcards/);

  await enter("tenant=globex,Big Co");
  await expect(filter).toHaveAccessibleDescription(/for any of several/);
  await page.getByRole("option", { name: "tenant in (globex, Big Co)" }).click();
  await expect(traceRows(page)).toHaveText([/Of Big Co/, /Of globex/]);

  for (const [index, value] of odd.entries()) {
    await page.goto(`${server}/traces/${ids[index]}`);
    await region(page, "Dimensions").getByRole("link", { name: "tenant" }).click();
    await expect(traceRows(page)).toContainText([`Of ${value}?`]);
    await expect(traceRows(page)).toHaveCount(1);
    await page.goto(`${server}/sessions/${encodeURIComponent(value)}`);
    await expect(page.getByRole("article")).toHaveCount(1);
  }
});
