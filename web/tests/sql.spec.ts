import { settle } from "./support/api";
import { downloaded, rowsOf } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send } from "./support/traces";

test("a query runs, a wrong one is explained, and the examples work", async ({ page, server, refusals }) => {
  refusals.push(400);
  const id = await send(server, exchange("Hello?", "Hello."));
  await settle(server);
  await page.goto(`${server}/sql`);
  const query = page.getByLabel("Query");

  await query.fill("SELECT colour FROM traces");
  await query.press("Control+Enter");
  await expect(page.getByRole("alert")).toContainText("colour");

  await query.fill("SELECT trace_id, input_tokens FROM traces");
  await query.press("Control+Enter");
  await expect(rowsOf(page, "Rows")).toHaveText([`${id}1200`]);

  const examples = await page.getByRole("group", { name: "Examples" }).getByRole("button").all();
  expect(examples.length).toBeGreaterThan(0);
  for (const example of examples) {
    const [reply] = await Promise.all([page.waitForResponse("**/api/v1/sql*"), example.click()]);
    expect(reply.status(), await example.innerText()).toBe(200);
  }
});

test("long numbers keep their digits, and an example does not destroy a draft", async ({ page, server }) => {
  await page.goto(`${server}/sql`);
  const query = page.getByRole("textbox", { name: "Query" });
  const [big, low, fine] = ["9007199254740993", "-9223372036854775807", "1.23456789012345678901"];
  await query.fill(`SELECT ${big} AS big, ${low} AS low, CAST('${fine}' AS DECIMAL(38, 20)) AS fine, [${big}] AS list`);
  await query.press("Control+Enter");
  await expect(rowsOf(page, "Rows").getByRole("cell")).toHaveText([big, low, fine, `[${big}]`]);
  expect(await downloaded(page.getByRole("button", { name: "CSV" }))).toContain(`${big},${low},${fine},[${big}]`);
  expect(await downloaded(page.getByRole("button", { name: "JSON" }))).toContain(`"big": ${big}`);

  await query.fill("SELECT my unfinished");
  await page.getByRole("button", { name: "Slowest traces" }).click();
  await page.getByRole("button", { name: "Columns" }).click();
  await expect(query).toHaveValue("DESCRIBE spans");
  await page.getByRole("button", { name: "Back to your draft" }).click();
  await expect(query).toHaveValue("SELECT my unfinished");
});
