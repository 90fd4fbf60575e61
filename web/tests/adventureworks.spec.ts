// The four runs of examples/adventureworks. Only the files are loaded by the command line.
import { expect, type Page } from "@playwright/test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { button, expectQueuedRun, goTo, link, node, region, row, test, writeSql } from "./fixtures";
import { type Lake, root } from "./lake";

const example = join(root, "examples/adventureworks");
const addresses = "adventureworks_silver.addresses";
const cards = "adventureworks_silver.creditcards";
const orders = "adventureworks_gold.orderheaders";

async function loadGeneratedFiles(lake: Lake): Promise<void> {
  for (const script of readdirSync(join(example, "generate"))) {
    const table = basename(script, ".sql");
    const file = join(lake.folder, `${table}.csv`);
    writeFileSync(file, await lake.run("sql", "--format", "csv", "-f", join(example, "generate", script)));
    await lake.run("load", file, "--into", `adventureworks_bronze.${table}`);
  }
}

async function runScripts(page: Page, ...names: string[]): Promise<void> {
  await goTo(page, "Editor");
  await writeSql(page, names.map((name) => readFileSync(join(example, `${name}.sql`), "utf8")).join("\n"));
  await button(page, "Run").click();
  await expect(region(page, "Results")).toContainText("Finished in");
  await goTo(page, "Lineage");
}

async function refreshAll(page: Page, status: string): Promise<void> {
  await button(page, "Refresh all").click();
  await expectQueuedRun(page, status);
}

async function expectSteps(page: Page, outcomes: Record<string, string[]>): Promise<void> {
  for (const [name, texts] of Object.entries(outcomes)) {
    const step = region(page, "Timeline")
      .getByRole("row")
      .filter({ has: link(page, name) });
    await expect(step.locator(".badge, .tag")).toHaveText(texts);
    await expect(node(page, name)).toContainText(texts.join(""));
  }
}

async function countInLake(lake: Lake, rows: string): Promise<string> {
  const count = (await lake.sql(`SELECT count(*) FROM ${rows}`)).trim().split("\n")[1];
  expect(Number(count)).toBeGreaterThan(0);
  return Number(count).toLocaleString("en");
}

test("the four runs of AdventureWorks", async ({ page, lake }) => {
  await loadGeneratedFiles(lake);
  await page.goto(lake.link);

  await test.step("run 1 creates the views", async () => {
    await expect(page.getByText("This lake has no views yet")).toBeVisible();
    await runScripts(page, "views/addresses", "views/creditcards", "views/orderheaders");
    for (const view of [addresses, cards, orders]) {
      await expect(node(page, view)).toContainText(`Fresh${await countInLake(lake, view)} rows`);
    }
    await expect(page.locator(".react-flow__edge")).toHaveCount(9);
  });

  await test.step("run 2 finds nothing to do", async () => {
    await refreshAll(page, "Completed");
    const unchanged = ["Completed", "Unchanged"];
    await expectSteps(page, { [addresses]: unchanged, [cards]: unchanged, [orders]: unchanged });
  });

  await test.step("run 3 fails on a damaged country", async () => {
    const french = await countInLake(lake, `${addresses} WHERE CountryRegion = 'France'`);
    await runScripts(page, "changes/break_country");
    await expect(node(page, addresses)).toContainText("Stale");
    await expect(node(page, cards)).toContainText("Fresh");
    await refreshAll(page, "Failed");
    await expectSteps(page, {
      [addresses]: ["Failed", "Incremental"],
      [cards]: ["Completed", "Unchanged"],
      [orders]: ["Skipped"],
    });
    await expect(page.getByRole("alert")).toContainText("MLV_CONSTRAINT_VIOLATION");
    await expect(page.getByRole("alert")).toContainText(`violated by ${french} rows`);
    await expect(page.getByRole("alert")).not.toContainText("CountryRegion = NULL");
    await link(page, `countryregion_chk: ${french}`).click();
    await expect(page.getByText("sampled from the refresh that failed")).toBeVisible();
    await link(page, "Rules").click();
    await expect(row(region(page, "Rules"), "countryregion_chk").getByRole("link")).toHaveText(french);
    await goTo(page, "Lineage");
    await expect(node(page, addresses)).toContainText("Failed");
  });

  await test.step("run 4 recovers, and drops cards", async () => {
    const january = await countInLake(lake, `${cards} WHERE ExpMonth = 1`);
    await runScripts(page, "changes/restore_country", "changes/lose_expiry_months");
    await refreshAll(page, "Completed");
    const incremental = ["Completed", "Incremental"];
    await expectSteps(page, { [addresses]: ["Completed", "Unchanged"], [cards]: incremental, [orders]: incremental });
    await goTo(page, "Lineage");
    await expect(node(page, cards)).toContainText(`${january} dropped`);

    await goTo(page, "Quality");
    await expect(page.getByRole("group", { name: "Rows dropped" })).toContainText(january);
    await expect(row(region(page, "Failures"), addresses)).toContainText("Resolved");
    await link(region(page, "Views"), cards).click();
    await link(row(region(page, "Rules"), "expmonth_chk"), january).click();
    await expect(page.getByRole("heading", { name: `${january} rejected rows` })).toBeVisible();
  });

  await goTo(page, "Runs");
  await expect(page.locator("tbody .badge")).toHaveText(["Completed", "Failed", ...Array<string>(4).fill("Completed")]);
  await lake.run("verify");
});
