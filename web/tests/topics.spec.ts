import { ask, settle, type Schemas } from "./support/api";
import { choose, expectAccessible, rowsOf, signIn } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, sendAll, times } from "./support/traces";

const ENDINGS = ["please", "today", "now", "again", "thanks"];

const asked = (length: number, question: string, minutesAgo: (index: number) => number) =>
  times(length, (index) => ({
    root: exchange(`${question} ${ENDINGS[index % ENDINGS.length]}?`, "Yes."),
    minutesAgo: minutesAgo(index),
  }));

test("topics have their figures, and are renamed, merged, parted and reset", async ({ page, server }) => {
  await sendAll(server, [
    ...asked(60, "Can I get a refund of my payment", (index) => 1 + 10 * index),
    ...asked(40, "How do I reset my login password", (index) => 1 + 15 * index),
    ...asked(30, "Is my parcel delivery late", () => 2),
  ]);
  await settle(server);
  await page.goto(`${server}/topics`);

  // Each trace costs $0.0038.
  const rows = rowsOf(page, "Topics");
  const three = [
    /refund.*%60.*\$0\.0038\$0\.228$/,
    /password.*%40.*\$0\.0038\$0\.152$/,
    /new.*parcel.*0% → 54\.5%30.*\$0\.0038\$0\.114$/,
  ];
  await expect(rows).toHaveText(three);
  await rows.first().getByRole("button", { name: "4 more examples" }).click();
  await expect(rows.first().getByRole("link", { name: /^Can I get a refund/ })).toHaveCount(5);
  await expectAccessible(page);

  async function edit(row: number, action: string) {
    await rows.nth(row).getByRole("button", { name: /^Edit/ }).click();
    await page.getByRole("menuitem", { name: action }).click();
  }
  const submit = (name: string) => page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
  const money = page.getByRole("link", { name: "<b>Money</b>, back", exact: true });
  await edit(0, "Rename");
  await page.getByLabel("Name", { exact: true }).fill("<b>Money</b>, back");
  await submit("Rename");
  await edit(2, "Merge into another");
  await choose(page, "Into", "<b>Money</b>, back");
  await submit("Merge");
  await expect(rows).toHaveText([/Money.*%90.*\$0\.0038\$0\.342$/, /password/]);
  await expect(money).toHaveAttribute("href", /^\/traces\?where=topic%3Dt\d$/);

  await page.goto(`${server}/bill?by=topic&then=release`);
  await money.click();
  await expect(page.getByText(/^90 traces ·/)).toBeVisible();

  await page.goto(`${server}/topics`);
  await edit(0, "Unmerge");
  await submit("Unmerge");
  await expect(rows).toHaveText(three);
  await page.getByRole("button", { name: "Reset topics" }).click();
  await page.getByRole("button", { name: "Yes, reset topics" }).click();
  await expect(money).toBeHidden();
  await expect(rows).toHaveText(three);

  // A key that reads no text sees the figures, and can change nothing.
  const owner = await ask<Schemas["ShownKey"]>(server, "/keys", { name: "owner", role: "admin" });
  const { key } = await ask<Schemas["ShownKey"]>(server, "/keys", { name: "finance", role: "metadata" }, owner.key);
  await page.reload();
  await signIn(page, key);
  await expect(rows).toHaveText([/^t\d.*\$0\.228$/, /^t\d.*\$0\.152$/, /^t\d.*\$0\.114$/]);
  await expect(page.getByRole("main")).not.toContainText("refund");
  await expect(page.getByRole("button", { name: /^(Edit|Reset)/ })).toHaveCount(0);
});
