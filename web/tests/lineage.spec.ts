import { expect, type Locator } from "@playwright/test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { button, expectQueuedRun, goTo, link, node, region, shop, test } from "./fixtures";

test("the graph is narrowed by area, search and focus", async ({ page, lake }) => {
  await lake.sql(shop);
  await page.goto(lake.link);
  const names = page.locator(".node strong");
  await expect(names).toHaveCount(5);
  await page.getByLabel("Area").selectOption("staff");
  await expect(names).toHaveText(["people", "raw_people"]);
  await page.goBack();
  await expect(names).toHaveCount(5);

  await page.locator("h1").click();
  await page.keyboard.type("/REVEN");
  await expect(page.locator(".node:not(.dimmed) strong")).toHaveText(["revenue"]);
  await page.keyboard.press("Enter");
  await button(page, "Focus").click();
  await page.reload();
  await expect(names).toHaveText(["orders", "raw_orders", "revenue"]);
  await expect(node(page, "dbo.revenue")).toHaveAttribute("aria-pressed", "true");
  await node(page, "dbo.revenue").press("Escape");
  await expect(page.getByLabel("Selected node")).toBeHidden();
});

test("the graph follows the command line, and refreshes from a node", async ({ page, lake }) => {
  await lake.sql(shop);
  await page.goto(lake.link);
  await expect(node(page, "dbo.orders")).toContainText("1 dropped");
  await lake.sql("INSERT INTO raw_orders VALUES (4, 'DE', -1), (5, 'DE', 9); INSERT INTO raw_people VALUES ('Grace')");
  await expect(node(page, "dbo.revenue")).toContainText("Stale");

  await node(page, "dbo.revenue").click();
  await button(page.getByLabel("Selected node"), "More ways to refresh").click();
  await button(page, "With what is upstream").click();
  await expect(node(page, "dbo.revenue")).toContainText("Fresh");
  await expect(node(page, "dbo.orders")).toContainText("2 dropped");
  await expect(node(page, "dbo.people")).toContainText("Stale");
  await expectQueuedRun(page, "Completed");
  await expect(region(page, "Timeline").getByRole("link")).toHaveText(["dbo.orders", "dbo.revenue"]);
});

test("a crowded graph is a map that traces the selected node", async ({ page, lake }) => {
  const views = Array.from({ length: 160 }, (_, index) => `CREATE VIEW leaf_${index} AS SELECT * FROM people`);
  await lake.sql([shop, ...views].join(";"));
  await page.goto(lake.link);
  await expect(page.locator(".node")).toHaveCount(165);
  await expect(page.locator(".react-flow__edge")).toHaveCount(0);

  // A table is in the block of the views that read it, and a view without an area in that of its schema.
  await expect(page.locator(".block")).toHaveText(["sales2 fresh", "staff1 fresh", "dbo"]);
  const width = async () => (await node(page, "dbo.revenue").boundingBox())?.width;
  await expect.poll(width).toBeLessThan(100);
  await page.getByTitle("Zoom in on sales").click();
  await expect.poll(width).toBeGreaterThan(150);
  await expect(node(page, "dbo.revenue").locator("strong")).toBeInViewport();

  await page.getByLabel("Search the graph").fill("leaf_137");
  await page.getByRole("option", { name: "dbo.leaf_137" }).click();
  await expect(node(page, "dbo.leaf_137").locator("strong")).toBeInViewport();
  await expect(page.locator(".react-flow__edge.traced").first()).toBeAttached();
  await page.reload();
  await expect(node(page, "dbo.leaf_137").locator("strong")).toBeInViewport();
});

test("an empty lake leads to an example, whose graph has straight edges and a margin", async ({ page, lake }) => {
  await page.goto(lake.link);
  await button(page, "Try an example").click();
  await button(page, "Run").click();
  await expect(region(page, "Results")).toContainText("Kenya");
  await goTo(page, "Lineage");
  await expect(node(page, "dbo.orders")).toContainText("1 dropped");

  const boxOf = (target: Locator) => target.evaluate((element) => element.getBoundingClientRect().toJSON() as DOMRect);
  await expect(async () => {
    const canvas = await boxOf(page.locator(".react-flow"));
    const table = await boxOf(node(page, "dbo.raw_orders"));
    const edges = await page.locator(".react-flow__edge-path").all();
    expect(edges).toHaveLength(2);
    expect(table.left).toBeGreaterThan(canvas.left + 10);
    for (const edge of edges) expect((await boxOf(edge)).height).toBeLessThan(5);
  }).toPass({ timeout: 30_000 });
});

test("a task and a folder are nodes with pages of their own", async ({ page, lake }) => {
  const folder = join(lake.folder, "lake/Files/rates");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "a.csv"), "EUR\n");
  await lake.sql(`
    CREATE MATERIALIZED LAKE VIEW rates USING OneLake_Files OPTIONS ('format' = 'csv', 'path' = 'rates');
    CREATE TASK notify READS (rates) AS SELECT 42`);
  writeFileSync(join(folder, "b.csv"), "GBP\n");
  await page.goto(lake.link);
  await node(page, "Files/rates/").click();
  await link(page, "Open").click();
  await button(page, "Refresh downstream").click();
  await expect(page.getByRole("status")).toContainText("Refresh completed");
  await expect(node(page, "dbo.rates")).toContainText("2 rows");

  await goTo(page, "Quality");
  await link(region(page, "Views"), "dbo.notify").click();
  await expect(region(page, "Last refresh")).toContainText("Completed");
  await link(page, "Definition").click();
  await expect(region(page, "SQL")).toContainText("SELECT 42");
});
