import { expect } from "@playwright/test";
import { join } from "node:path";
import { button, link, node, shop, test } from "./fixtures";
import { Lake } from "./lake";

test("the graph goes on into an attached lake, which it does not change", async ({ page, lake }, testInfo) => {
  const other = new Lake();
  try {
    await other.sql(shop);
    await lake.sql(`
      ATTACH LAKE sales LOCATION '${join(other.folder, "lake")}';
      CREATE TABLE staff LOCATION '${join(other.folder, "lake/Tables/dbo/people")}';
      CREATE MATERIALIZED LAKE VIEW report AS SELECT * FROM sales.dbo.revenue CROSS JOIN staff`);
    await other.sql("INSERT INTO raw_orders VALUES (4, 'DE', 5)");
    await page.goto(lake.link);
    await expect(page.locator(".node")).toHaveCount(5);
    await expect(page.locator(".node.outside")).toHaveCount(4);
    await expect(node(page, "dbo.report")).toHaveAccessibleName(/Stale/);

    await node(page, "sales.dbo.orders").click();
    const panel = page.getByLabel("Selected node");
    await expect(button(panel, "Refresh downstream")).toBeVisible();
    await page.screenshot({ path: testInfo.outputPath("lakes.png") });
    await link(panel, "Open").click();
    await link(page, "Preview").click();
    await expect(page.getByRole("cell", { name: "12", exact: true })).toBeVisible();
    await expect(button(page, "Drop")).toHaveCount(0);
  } finally {
    await other.remove();
  }
});
