import type { Page } from "@playwright/test";
import { ask, settle, type Schemas } from "./support/api";
import { choose, downloaded, drawer, expectAccessible, goTo, rowsOf, signIn, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, send, sendAll, times } from "./support/traces";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const items = (page: Page) => rowsOf(page, "The dataset’s items");
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const stored = (server: string, name: string) =>
  ask<Schemas["DatasetPage"]>(server, `/datasets/${encodeURIComponent(name)}`);

async function upload(page: Page, name: string, buffer: Buffer) {
  await page.getByRole("dialog").locator("input[type=file]").setInputFiles({ name, mimeType: "text/csv", buffer });
}

test("a file becomes a dataset, each edit a version, and an old version can be opened and exported", async ({
  page,
  server,
  refusals,
}) => {
  refusals.push(400);
  await page.goto(`${server}/datasets`);
  await expect(page.getByText("No datasets yet")).toBeVisible();
  await button(page, "Upload a file").click();
  await upload(page, "capitals.csv", Buffer.from("city,size\nOslo,1\n"));
  await expect(page.getByRole("combobox", { name: "Dataset" })).toHaveValue("capitals");
  await page.getByRole("combobox", { name: "Dataset" }).fill("geo/capitals #1");
  await button(page, "Upload").click();
  await expect(page.getByRole("dialog").getByRole("status")).toContainText("no item was added");

  // As a spreadsheet saves it, in UTF-16.
  const csv = "\uFEFFQuestion,Answer,Split\nPeru?,Lima,test\nÍsland?,Reykjavík,test\n<b>Chad?</b>,N’Djamena,dev\n";
  await upload(page, "capitals.csv", Buffer.from(csv, "utf16le"));
  await button(page, "Upload").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("geo/capitals #1");
  await expect(items(page)).toContainText(["Peru?Limatest", "Ísland?Reykjavíktest", "<b>Chad?</b>N’Djamenadev"]);

  await items(page).first().getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "Expected answer" }).fill("Lima, on the coast");
  await page.getByLabel("Metadata").fill("[1]");
  await expect(page.getByText("Write a JSON object")).toBeVisible();
  await expect(button(page, "Save")).toBeDisabled();
  await page.getByLabel("Metadata").fill('{"order": 12345678901234567891}');
  await page.getByRole("textbox", { name: "Images" }).fill("https://example.com/map.png");
  await page.keyboard.press("Enter");
  await button(page, "Remove image 1").click();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "map.png", mimeType: "image/png", buffer: Buffer.from(PIXEL, "base64") });
  await expect(page.getByRole("img", { name: "Image 1" })).toBeVisible();
  await expectAccessible(page);
  await button(page, "Save").click();
  await expect(items(page).first()).toContainText("Peru?1 imageLima, on the coast");

  await items(page).last().getByRole("button", { name: "Edit" }).click();
  await button(page, "Remove the item").click();
  await expect(items(page)).toHaveCount(2);
  await button(page, "Add an item").click();
  await page.getByRole("textbox", { name: "Input" }).fill('{"country": "Mali"}');
  await page.getByLabel("Input is JSON").check();
  await button(page, "Save").click();
  await expect(page.getByText("Version 4 · 3 items")).toBeVisible();
  const latest = await downloaded(button(page, "Export"));
  expect(latest).toContain('"order":12345678901234567891');
  expect(latest).toContain(`"images":["data:image/png;base64,${PIXEL}"]`);
  expect(latest).toContain('"input":{"country":"Mali"}');

  await page.getByRole("tab", { name: "Versions" }).click();
  await expect(rowsOf(page, "The dataset’s versions")).toContainText(["1 added", "1 removed", "1 changed", "3 added"]);
  await page.getByRole("link", { name: "Version 1" }).click();
  await expect(page.getByText("This is version 1 of 4")).toBeVisible();
  await expect(button(page, "Add an item")).toBeHidden();
  await choose(page, "Split", "test (2)");
  await expect(items(page)).toHaveText(["Peru?LimatestOpen", "Ísland?ReykjavíktestOpen"]);
  const lines = (await downloaded(button(page, "Export"))).trim().split("\n");
  expect(lines.map((line) => (JSON.parse(line) as { expected: string }).expected)).toEqual(["Lima", "Reykjavík"]);

  await page.getByRole("tab", { name: "Manage" }).click();
  await button(page, "Delete the dataset").click();
  await button(page, "Delete for good").click();
  await expect(page.getByText("No datasets yet")).toBeVisible();
});

test("pages hold still while someone else edits, and the finder reaches a dataset", async ({ page, server }) => {
  await ask(server, "/datasets/long/items", {
    items: times(1020, (n) => ({ id: `q${n}`, input: `Question ${n + 1}.` })),
  });
  await page.goto(`${server}/datasets`);
  await expect(rowsOf(page, "Datasets")).toContainText(["1,020"]);
  await page.keyboard.press("Control+k");
  await page.getByLabel("Find anything").fill("lon");
  await page.getByRole("button", { name: "A dataset of 1,020 items" }).click();
  await expect(items(page)).toHaveCount(50);

  await ask(server, "/datasets/long/items", { remove: ["q0"] });
  await button(page, "Next page").last().click();
  await expect(items(page).first()).toContainText("Question 51.");
  await page.getByLabel("Page", { exact: true }).first().fill("999");
  await page.keyboard.press("Enter");
  await expect(items(page)).toHaveCount(20);
  await expect(items(page).last()).toContainText("Question 1020.");
  await expect(button(page, "Next page").last()).toBeDisabled();
  await page.reload();
  await expect(items(page)).toHaveCount(19);
});

test("a trace, a span and a filter become items that link back, and an app key reads them once shared", async ({
  page,
  server,
}) => {
  const id = await send(server, exchange("Where is my tent?", "On its way."), "v1");
  await sendAll(
    server,
    times(3, (n) => ({ root: exchange(`Refund ${n}?`, "No."), release: "v2" })),
  );
  await settle(server);
  const dialog = page.getByRole("dialog", { name: "Add to a dataset" });

  await page.goto(`${server}/traces?trace=${id}`);
  await drawer(page).getByRole("button", { name: "Add to dataset" }).click();
  await dialog.getByRole("combobox", { name: "Dataset" }).fill("bad");
  await page.keyboard.press("Enter");
  await expect(dialog.getByRole("status")).toHaveText("1 added. bad has 1 item in version 1.");
  await page.keyboard.press("Escape");
  await expect(dialog).toBeHidden();

  await drawer(page).getByRole("button", { name: "Span to dataset" }).click();
  await dialog.getByLabel("The recorded answer is the expected one").check();
  await button(page, "Add").click();
  await expect(dialog.getByRole("status")).toContainText("bad has 2 items");

  await page.goto(`${server}/traces?where=release%3Dv2`);
  await expect(traceRows(page)).toHaveCount(3);
  await button(page, "Add to dataset").click();
  await dialog.getByRole("combobox", { name: "Dataset" }).fill("bad");
  await dialog.getByLabel("Traces, at most").fill("2");
  await button(page, "Add").click();
  await expect(dialog.getByRole("status")).toContainText(/2 added.*The latest 2 traces were taken/);
  await dialog.getByRole("link", { name: "bad" }).click();
  await expect(items(page)).toContainText([
    "Where is my tent?None. It was answered: On its way.",
    "Where is my tent?On its way.",
    "Refund",
    "Refund",
  ]);
  await items(page).first().getByRole("button", { name: "Edit" }).click();
  await page.getByRole("textbox", { name: "Expected answer" }).fill("It was sent today.");
  await button(page, "Save").click();
  await expect(items(page).first()).toContainText("It was sent today.Trace");
  await items(page).first().getByRole("link").click();
  await expect(page).toHaveURL(new RegExp(`/traces/${id}`));
  expect((await stored(server, "bad")).from_traces).toBe(4);

  // An open trace looks for new spans, and would be refused once there is a key.
  await page.goto("about:blank");
  const admin = (await ask<{ key: string }>(server, "/keys", { name: "admin", role: "admin" })).key;
  const app = (await ask<{ key: string }>(server, "/keys", { name: "ci", role: "app" }, admin)).key;
  await page.goto(server);
  await signIn(page, app);
  await expect(page.getByRole("navigation").getByRole("link")).toHaveText(["Prompts", "Datasets", "Experiments"]);
  await expect(page).toHaveURL(/\/experiments$/);
  await goTo(page, "Datasets");
  await page.getByRole("link", { name: "bad" }).click();
  await expect(items(page).first()).toContainText("Text hidden by your role");
  await expect(page.getByRole("tab", { name: "Manage" })).toBeHidden();

  await button(page, "Sign out").click();
  await signIn(page, admin);
  await page.getByRole("tab", { name: "Manage" }).click();
  await page.getByLabel("Share with app keys").click();
  await expect(page.getByLabel("Share with app keys")).toBeChecked();
  await button(page, "Sign out").click();
  await signIn(page, app);
  await expect(items(page).first()).toContainText("Where is my tent?");
});
