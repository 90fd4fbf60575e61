import { expect, type Page } from "@playwright/test";
import { button, expectUsable, goTo, link, node, region, row, runSql, shop, test, writeSql } from "./fixtures";

async function save(page: Page, action: string): Promise<void> {
  await button(page, "Review and save").click();
  await button(page.getByRole("dialog"), action).click();
}

test("a view is written with a preview and counted rules, changed after a review, and dropped", async ({
  page,
  lake,
}) => {
  await lake.sql(shop);
  await page.goto(lake.url("/editor"));
  await writeSql(page, "SELECT id,\n  totl FROM orders");
  await page.keyboard.press("Shift+Home");
  await button(page, "Create view").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("New view");
  await expect(page.getByRole("textbox", { name: "SQL" })).toContainText("SELECT id,");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("totl");

  await writeSql(page, "DELETE FROM raw_orders");
  await expect(region(page, "Preview")).toContainText("PARSE_SYNTAX_ERROR");
  await writeSql(page, "SELECT id, total FROM raw_orders");
  await expect(region(page, "Preview").getByRole("row")).toHaveCount(4);
  await page.getByLabel("Name", { exact: true }).fill("silver.large");
  await button(page, "Add a rule").click();
  await page.getByLabel("Rule text").fill("CHECK (total > 10)");
  await expect(region(page, "Rules")).toContainText("Catches 2 rows");
  await expect(region(page, "Preview")).toContainText("3 rows, of which the rules keep 1");
  await save(page, "Create");
  await link(page, "Rules").click();
  await expect(row(region(page, "Rules"), "rule_1").getByRole("link")).toHaveText("2");

  await lake.sql("CREATE MATERIALIZED LAKE VIEW reader AS SELECT id FROM silver.large");
  await link(page, "Definition").click();
  await link(page, "Edit").click();
  await writeSql(page, "SELECT total + 5 AS total, country FROM raw_orders");
  await button(page, "Review and save").click();
  await expect(region(page, "Changes")).toContainText("Adds country (string). Removes id");
  await expect(region(page, "Changes")).toContainText("2 rows, where it has 1 now: 1 new or changed, 0 gone");
  await expect(region(page, "Changes")).toContainText("This breaks dbo.reader");
  await button(page, "Save").click();
  await button(page, "Drop").click();
  await button(page, "Drop view").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Lineage");
  await expect(lake.sql("SELECT * FROM silver.large")).rejects.toThrow("NOT_FOUND");
});

test("an edit keeps the settings that a view was made with, and a long one survives a reload", async ({
  page,
  lake,
}) => {
  await lake.sql("CREATE SCHEMA east; CREATE TABLE east.t AS SELECT 0 AS s; CREATE TABLE t AS SELECT 7200 AS s");
  await page.goto(lake.url("/editor"));
  await runSql(page, "USE east; SET TIME ZONE 'Asia/Tokyo'");
  await writeSql(page, `SELECT hour(timestamp_seconds(s)) AS h FROM t -- ${"long ".repeat(1000)}`);
  await button(page, "Create view").click();
  await page.getByLabel("Name", { exact: true }).fill("east.hours");
  await save(page, "Create");
  await link(page, "Definition").click();
  await link(page, "Edit").click();
  await page.reload();
  await save(page, "Save");
  await link(page, "Preview").click();
  await expect(page.getByRole("cell")).toHaveText("9");

  await lake.sql("USE east; SET TIME ZONE 'Asia/Tokyo'; CREATE VIEW plain AS SELECT hour(timestamp_seconds(s)) FROM t");
  await page.goto(lake.url("/views/east.plain/definition"));
  await button(page, "Edit").click();
  await button(page, "Run").click();
  await expect(region(page, "Results")).toContainText("replaced view");
  expect(await lake.sql("SELECT * FROM east.plain")).toMatch(/\n9\n/);
});

test("a refused edit leaves its view healthy, and a cancelled one makes no view", async ({ page, lake }) => {
  await lake.sql(shop);
  await page.goto(lake.url("/edit/dbo.orders"));
  await page.getByLabel("On mismatch").selectOption("FAIL");
  await save(page, "Save");
  await expect(page.getByRole("alert")).toContainText("CONSTRAINT_VIOLATION");
  await expect(page.getByRole("alert")).not.toContainText("mlv ");
  await button(page, "Cancel").click();
  await goTo(page, "Lineage");
  await expect(node(page, "dbo.orders")).toContainText("Fresh");
  await goTo(page, "Quality");
  await expect(page.getByRole("group", { name: "Views failing" }).locator("strong")).toHaveText("0");

  await goTo(page, "New view");
  await page.getByLabel("Name", { exact: true }).fill("endless");
  await writeSql(page, "SELECT max(id % 7) AS n FROM range(1000000000000)");
  await save(page, "Create");
  await expect(page.getByText("1 active")).toBeVisible();
  await button(page, "Cancel").click();
  await expect.poll(() => lake.log).toMatch(/"route":"\/api\/v1\/views","status":"4/);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("New view");
  expect(await lake.sql("SHOW TABLES")).not.toContain("endless");
});

test("a column's profile makes a rule, and unusual changes are called out", async ({ page, lake }) => {
  const add = (rows: number, value: string) =>
    `INSERT INTO t SELECT id, ${value} FROM range(${rows}); REFRESH MATERIALIZED LAKE VIEW v;`;
  await lake.sql(`CREATE TABLE t AS SELECT id, 'a' AS kind FROM range(100); CREATE MATERIALIZED LAKE VIEW v AS FROM t;
    ${add(2, "'b'").repeat(4)} ${add(92, "NULL")}`);
  await page.goto(lake.url("/quality"));
  await expect(region(page, "Needs attention")).toContainText("it went from 108 to 200 rows");
  await expect(region(page, "Needs attention")).toContainText("kind is NULL in 46% of its rows, and was in 0%");
  await page.goto(lake.url("/views/dbo.v/columns?column=id"));
  await expect(page.getByRole("group", { name: "Histogram" }).getByRole("meter")).toHaveCount(12);
  await link(page, "kind").click();
  await expect(region(page, "Profile of kind")).toContainText("NULLs92 (46%)Distinct values2LeastaGreatestb");
  await button(page, "Not NULL").click();
  await expect(region(page, "Rules")).toContainText("Catches 92 rows");
  await save(page, "Save");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("dbo.v");
  await goTo(page, "Quality");
  await link(row(region(page, "Rules"), "kind_not_null"), "92").click();
  await expect(region(page, "92 flagged rows").getByRole("row")).toHaveCount(93);
});

test("any row of a preview or of rejected rows can be traced", async ({ page, lake }) => {
  await lake.sql(`CREATE TABLE t AS SELECT id, 'it\\'s' AS a, array(0.1D) AS b, now() AS c FROM range(-1, 9);
    CREATE MATERIALIZED LAKE VIEW v (CHECK (id >= 0) ON MISMATCH DROP) AS FROM t;
    CREATE MATERIALIZED LAKE VIEW total AS SELECT a, b, c, count(*) AS n FROM v GROUP BY ALL`);
  const dialog = page.getByRole("dialog");
  await page.goto(lake.url("/views/dbo.total/preview"));
  await button(page, "Trace this row").click();
  await expect(dialog).toContainText("dbo.t version 0 9 rows; read by dbo.v");
  await expectUsable(page);
  await button(dialog, "History").click();
  await expect(dialog).toContainText("1 row added by CREATE");
  await button(dialog, "Came from").click();
  await button(dialog, "Open all in the editor").last().click();
  await button(page, "Run").click();
  await expect(region(page, "Results").getByRole("row")).toHaveCount(10);

  await page.goto(lake.url("/views/dbo.v/rejects"));
  await button(page, "Trace this row").click();
  await expect(dialog).toContainText("dbo.t version 0 1 row; read by dbo.v");
});
