import { settle } from "./support/api";
import { rowsOf } from "./support/page";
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
