import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import { row, shop } from "./fixtures";
import { Lake } from "./lake";

test("a saved report is drawn from its one file, and markup in it stays text", async ({ page }) => {
  const lake = new Lake();
  const rule = "</script><img src=x>";
  const address = pathToFileURL(join(lake.folder, "report.html")).href;
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on(
    "request",
    (request) => request.url() !== address && !request.url().startsWith("data:") && problems.push(request.url()),
  );
  try {
    await lake.sql(shop.replace("positive", `\`${rule}\``));
    await lake.run("report", "--html", "report.html");
    await page.goto(address);
    await expect(page.getByRole("heading", { level: 1 })).toContainText("Data quality of");
    await expect(row(page, rule).getByRole("cell")).toHaveText([rule, "dbo.orders", "DROP", "1", "steady", "0"]);
    await expect(row(page, "dbo.revenue")).toContainText("Completed");
    await expect(page.locator(".recharts-wrapper")).toHaveCount(2);
    await expect(page.locator("a, img")).toHaveCount(0);
    expect(problems).toEqual([]);
  } finally {
    await lake.remove();
  }
});
