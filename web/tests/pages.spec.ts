import { expect } from "@playwright/test";
import { button, expectQueuedRun, goTo, link, node, region, shop, test, writeSql } from "./fixtures";

test("every page and tab opens from its address", async ({ page, lake }) => {
  await lake.sql(shop);
  const { run_id } = JSON.parse(await lake.run("refresh", "--full", "--format", "json")) as { run_id: string };
  const pages = {
    "/?select=dbo.orders": "3 rows processed",
    "/views/dbo.orders": "A refresh now would be",
    "/views/dbo.orders/definition": "SELECT * FROM raw_orders",
    "/views/dbo.orders/columns": "3 columns",
    "/views/dbo.orders/quality": "Violations by rule",
    "/views/dbo.orders/preview": "2 rows",
    "/views/dbo.orders/history": run_id.slice(0, 8),
    "/views/dbo.orders/rejects?rule=positive": "1 rejected row",
    "/views/dbo.raw_orders/preview": "3 rows",
    "/views/dbo.absent": "NOT_FOUND",
    [`/runs/${run_id}`]: "3 of 3",
    "/quality?area=staff&since=7d": "0% of all rows",
    "/schedules?new=true": "Always rebuild in full",
    "/editor?sql=SELECT+7": "SELECT 7",
    "/nowhere": "There is no such page",
  };
  for (const [path, text] of Object.entries(pages)) {
    await page.goto(lake.url(path));
    await expect(page.getByRole("main"), path).toContainText(text);
  }
});

test("the keyboard reaches sections and views, and the theme is kept", async ({ page, lake }) => {
  await lake.sql(shop);
  await page.goto(lake.link);
  await button(page, "Dark").click();
  await page.keyboard.type("gr");
  await expect(page).toHaveTitle("Runs · LakeViews");
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill("orders");
  await expect(page.getByRole("option")).toHaveCount(2);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("dbo.raw_orders · LakeViews");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("HTML in names and data stays text", async ({ page, lake }) => {
  const markup = "<u>under</u>";
  // A view's name cannot have angle brackets, but it can have what HTML, addresses and SQL give a meaning to.
  const name = "a &amp; b+c";
  await lake.sql(`
    CREATE TABLE source AS SELECT * FROM VALUES ('${markup}', 1), ('${markup}', 2) AS t (\`${markup}\`, id);
    CREATE MATERIALIZED LAKE VIEW \`${name}\` (
      CONSTRAINT \`${markup}\` CHECK (id > 1) ON MISMATCH DROP, CONSTRAINT \`small ${markup}\` CHECK (id < 3)
    ) COMMENT '${markup}' TBLPROPERTIES ('mlv.area' = '${markup}') AS SELECT * FROM source;
    INSERT INTO source VALUES ('${markup}', 3)`);
  const expectText = async (scope = page.getByRole("main")) => {
    await expect(scope).toContainText(markup);
    await expect(page.locator("u")).toHaveCount(0);
  };
  await page.goto(lake.link);
  await node(page, `dbo.${name}`).click();
  await expectText(page.getByLabel("Selected node"));
  await button(page, "Refresh").click();
  await expectQueuedRun(page, "Failed");
  await expectText(page.getByRole("alert"));

  await link(page.getByRole("alert"), `dbo.${name}`).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(`dbo.${name}`);
  const cards = {
    Definition: "SQL",
    Columns: "2 columns",
    Rules: "Trends",
    Preview: "1 row",
    "Rejected rows": "2 rejected rows",
  };
  for (const [tab, card] of Object.entries(cards)) {
    await link(page, tab).click();
    await expectText(region(page, card));
  }
  await button(page, "Query").click();
  await button(page, "Run").click();
  await expectText(region(page, "Results"));
  await writeSql(page, `SELECT \`${markup}?\` FROM source`);
  await button(page, "Run").click();
  await page.locator(".cm-lintRange-error").hover();
  await expectText(page.locator(".cm-tooltip-lint"));
  await expectText(page.getByRole("alert"));
  await goTo(page, "Quality");
  await expectText(region(page, "Failures"));

  await goTo(page, "Schedules");
  await button(page, "New schedule").click();
  await page.getByLabel("Name").fill("marked");
  await page.getByLabel("Views").fill(`area:${markup}`);
  await button(page, "Save").click();
  await expectText(page.getByRole("table"));
});
