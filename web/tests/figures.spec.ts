import { ask, settle } from "./support/api";
import { expectAccessible, goTo, region, rowsOf, traceRows } from "./support/page";
import { expect, test } from "./support/test";
import { exchange, sendAll, times } from "./support/traces";

// A call is 1,200 tokens at $2.50 a million and 80 at $10, which is $0.0038.

test("cost per trace and per success have one name and one value on every page", async ({ page, server }) => {
  const release = (version: number, successes: number) =>
    times(60, (index) => ({
      release: `v${version}`,
      minutesAgo: 30 - 10 * version,
      root: exchange(`Plan day ${index}.`, "Walk.", {
        prompt_template_id: "plan",
        prompt_template_version: `${version}`,
        "user.id": `user-${index}`,
        outcome: index < successes,
      }),
    }));
  await sendAll(server, [...release(1, 48), ...release(2, 30)]);
  await settle(server);
  const main = page.getByRole("main");

  // $0.0038 over 80% and over 50%.
  const cohorts = "baseline=release%3Dv1&candidate=release%3Dv2";
  await page.goto(`${server}/diagnose?${cohorts}`);
  await expect(main).toContainText(/Cost per success\D*\$0\.00475\D*\$0\.0076/i);
  await expect(main).not.toContainText(/per outcome/i);
  await page.goto(`${server}/diff?${cohorts}`);
  await expect(main).toContainText(/Cost per trace\$0\.0038 → \$0\.0038.*Success80% → 50%/);
  await page.goto(`${server}/bill?by=release&sort=Cost+per+success`);
  await expect(rowsOf(page, "Cost by group")).toHaveText([/^v1.*\$0\.0038\$0\.00475/, /^v2.*\$0\.0038\$0\.0076/]);
  await goTo(page, "Prompts");
  await expect(region(page, "Version 1")).toContainText(/Cost per trace\$0\.0038.*Cost per success\$0\.00475/);
  await expect(region(page, "Version 2")).toContainText(/Cost per trace\$0\.0038.*Cost per success\$0\.0076/);
});

test("Users has everyone, and says what each figure rests on", async ({ page, server }) => {
  const turn = (user: string, question: string, more = {}) => ({
    root: exchange(question, "Yes.", { "user.id": user, ...more }),
  });
  const [first] = await sendAll(server, [
    turn("sampled", "Is it raining?", { outcome: true }),
    turn("sampled", "Is it sunny?"),
    turn("sampled", "Is it late?"),
    { root: { name: "log in", attributes: { "user.id": "sampled" } } },
    turn("known", "Is it raining?", { outcome: true }),
    turn("known", "Is it far?", { outcome: false }),
    turn("unknown", "Is it near?"),
    { root: { name: "log in", attributes: { "user.id": "idle" } } },
  ]);
  await ask(server, "/scores", { trace_id: first, name: "tone", value: 0.4 });
  await settle(server);
  const main = page.getByRole("main");

  await page.goto(`${server}/users`);
  const rows = rowsOf(page, "Traces by user_id");
  await expect(rows).toHaveText([
    /^sampled41 scored 0\.40.*1 known ~100%\$0\.0038\$0\.0114$/,
    /^known2–.*\d50%\$0\.0038\$0\.0076$/,
    /^unknown1–.*–\$0\.0038\$0\.0038$/,
    /^idle1–+$/,
  ]);
  await expectAccessible(page);

  // A trace that called no model does not lower the cost per trace.
  await goTo(page, "Overview");
  await expect(main).toContainText("Cost$0.0228$0.0038 a trace");
  await goTo(page, "Cost");
  await expect(main).toContainText("Cost per trace$0.0038");

  await page.goto(`${server}/traces?by=user_id&search=raining`);
  await expect(rows).toHaveText([/^known1/, /^sampled1/]);
  await rows.getByRole("link", { name: "sampled" }).click();
  await expect(traceRows(page)).toHaveText([/raining/]);
});

test("unpriced calls are no saving", async ({ page, server }) => {
  const call = (version: number, model: string, output: number) => ({
    minutesAgo: 30 - 5 * version,
    root: exchange("Plan a day.", "Walk.", {
      prompt_template_id: "plan",
      prompt_template_version: `${version}`,
      "gen_ai.request.model": model,
      "gen_ai.usage.output_tokens": output,
    }),
  });
  await sendAll(server, [
    call(1, "gpt-4o", 80),
    call(2, "gpt-4o", 30),
    call(2, "house-model", 900),
    call(3, "gpt-4o", 10),
    call(4, "house-model", 80),
  ]);
  await settle(server);

  await page.goto(`${server}/templates`);
  await expect(region(page, "Version 2")).toContainText("Cost per call$0.0033+?No price for 1 call");
  await expect(region(page, "Version 3")).toContainText("Cost per call$0.0031Not compared");
  await expect(region(page, "Version 4")).toContainText(/Cost per callunpriced.*Cost per traceunpriced/);
  await expect(page.getByRole("main")).not.toContainText("−$");
});
