import { settle } from "./support/api";
import { downloaded, region } from "./support/page";
import { expect, test } from "./support/test";
import { chat, exchange, message, send } from "./support/traces";

/** Each of these must reach the screen character for character. */
const AS_WRITTEN = [
  "5~10 or 20~30, and 5~~10 or 20~~30",
  "2*3*4 = 24, 2**3**2, a*b*c and (a+b)*(c+d)*(e)",
  "COUNT(*) or SUM(*)",
  'Use "*" or "*"',
  "*.js,*.ts",
  "src/**/a/**/b",
  "__init__ calls _private_ and snake_case_name",
  "3. third",
  "7. seventh",
  "2024. was a year",
  String.raw`C:\Users\_me\.config\*.txt and \\host\share`,
  "ends in a backslash\\\nand goes on",
  "<answer>42</answer> <!-- note -->",
  "&lt;b&gt; &amp; &copy; &#65;",
  "[1]: https://example.com/source",
  "A claim[^a]",
  "[^a]: Its footnote",
  "handlers[0](event) and [the file](docs/a.md)",
  "/*a comment*/",
  ">5 items",
  ">>> print(1)",
  "+ added",
  "- removed",
  "********",
  "don`t and won`t",
  "one line\nthe next",
];

const MARKUP = `**bold**, *slanted*, ~~struck~~, \`a*b\`, **$5**/month. 这是**重点**内容 [link](https://example.com/)

- first
  goes on
- second

1. one
2. two

\`\`\`python
x = 2*3*4
\`\`\`

> quoted

| a | b |
|---|---|
| 1 | 2 | extra |`;

test("Markdown keeps every character that means something, and still renders", async ({ page, server }) => {
  const written = await send(server, exchange("Say it.", AS_WRITTEN.join("\n\n")));
  const marked = await send(server, exchange("Mark it.", MARKUP));
  await settle(server);
  const span = page.getByRole("tabpanel", { name: "Messages" });

  await page.goto(`${server}/traces/${written}`);
  await expect(span).toContainText("the next");
  const shown = await span.innerText();
  expect(AS_WRITTEN.filter((text) => !shown.includes(text))).toEqual([]);

  await page.goto(`${server}/traces/${marked}`);
  await expect(span.locator("p strong")).toHaveText(["bold", "$5", "重点"]);
  await expect(span.locator("em, del, code, blockquote")).toHaveText([
    "slanted",
    "struck",
    "a*b",
    /^x = 2\*3\*4$/m,
    /quoted/,
  ]);
  await expect(span.getByRole("link", { name: "link" })).toHaveAttribute("href", "https://example.com/");
  await expect(span.locator("ol li")).toHaveText(["one", "two"]);
  expect(await span.innerText()).toContain("first\ngoes on");
  await expect(span.locator("td")).toHaveText(["1", "2 | extra"]);
});

test("long numbers keep their digits in a trace and in its download", async ({ page, server }) => {
  const json = '{"order":9007199254740993,"rate":0.12345678901234567891,"10":1.50,"2":[]}';
  const call = { type: "tool_call", id: "call-1", name: "refund", arguments: json };
  const id = await send(
    server,
    chat([message("user", "Refund it.")], message("assistant", call), { "order.id": 9007199254740995n }),
  );
  await settle(server);
  await page.goto(`${server}/traces/${id}`);

  const span = region(page, "Span");
  await expect(span).toContainText('"order": 9007199254740993');
  await expect(span).toContainText('"rate": 0.12345678901234567891');
  await page.getByRole("tab", { name: "Attributes" }).click();
  await expect(span).toContainText("order.id9007199254740995");
  expect(await downloaded(page.getByRole("button", { name: "Download as JSON" }))).toContain(
    '"order.id": 9007199254740995',
  );
});
