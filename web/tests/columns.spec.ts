import { expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { button, link, node, region, row, test } from "./fixtures";

const pipeline = `
  CREATE TABLE raw AS SELECT * FROM VALUES (1, 'FR', 12, true), (2, 'DE', 3, false) AS t (id, country, total, paid);
  CREATE VIEW paid AS SELECT id, country, total AS \`<u>net</u>\` FROM raw WHERE paid;
  CREATE MATERIALIZED LAKE VIEW revenue (amount COMMENT 'In <b>euros</b>')
    TBLPROPERTIES ('mlv.owner' = 'Finance', 'mlv.tags' = 'daily')
    AS SELECT country, sum(\`<u>net</u>\`) AS amount FROM paid GROUP BY country;
  CREATE MATERIALIZED LAKE VIEW doubled AS SELECT 2 * amount AS twice FROM revenue`;

test("a column's lineage is traced both ways, and leads to other columns", async ({ page, lake }) => {
  await lake.sql(pipeline);
  await page.goto(lake.url("/views/dbo.revenue/columns"));
  await expect(row(page, "amount")).toContainText("In <b>euros</b>");
  await link(page, "amount").click();
  const card = region(page, "Lineage of amount");
  await button(card, "All").click();
  await expect(row(card, "aggregation")).toContainText("dbo.paid.`<u>net</u>`");
  await expect(row(card, "dbo.raw.paid")).toContainText("filterindirect");
  await expect(row(card, "dbo.doubled.twice")).toContainText("downstream");
  await expect(node(page, "dbo.raw.paid")).toBeVisible();
  await expect(page.locator("main u, main b")).toHaveCount(0);

  await button(card, "Direct only").click();
  await expect(card.locator(".react-flow .node")).toHaveCount(4);
  await expect(card.getByRole("row")).toHaveCount(4);
  await node(page, "dbo.paid.`<u>net</u>`").click();
  await expect(page).toHaveTitle("dbo.paid · LakeViews");
  await expect(row(region(page, "Lineage of <u>net</u>"), "identity")).toContainText("dbo.raw.total");

  await page.goto(lake.url("/views/dbo.revenue/columns?column=amont"));
  await expect(page.getByRole("alert")).toContainText("Did you mean amount?");
});

test("a view shows its owner, its tags and the commit that it was applied from", async ({ page, lake }) => {
  mkdirSync(join(lake.folder, "views"));
  writeFileSync(join(lake.folder, "mlv.toml"), 'lake = "lake"');
  writeFileSync(
    join(lake.folder, "views/one.sql"),
    "CREATE MATERIALIZED LAKE VIEW one TBLPROPERTIES ('mlv.owner' = 'Finance', 'mlv.tags' = 'daily') AS SELECT 1 AS a",
  );
  const git = (step: string) =>
    execFileSync("git", `-c user.name=test -c user.email=test@example.com ${step}`.split(" "), {
      cwd: lake.folder,
      encoding: "utf8",
      stdio: "pipe",
    });
  for (const step of ["init", "add mlv.toml views", "commit -m first"]) git(step);
  await lake.run("apply");
  await page.goto(lake.url("/views/dbo.one"));
  await expect(region(page, "About")).toContainText(`TagsdailyOwnerFinanceCommit${git("rev-parse HEAD").slice(0, 12)}`);
});
