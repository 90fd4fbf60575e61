import { expect, type Page } from "@playwright/test";
import { join } from "node:path";
import { button, expectUsable, goTo, region, test } from "./fixtures";

async function drop(page: Page, name: string, text: string): Promise<void> {
  await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.text], file.name));
      return transfer;
    },
    { name, text },
  );
  await page.locator("main").dispatchEvent("drop", { dataTransfer });
}

test("a dropped file has its doubts settled, and becomes a table", async ({ page, lake }) => {
  await page.goto(lake.url("/"));
  await drop(page, "Día sales.csv", "day;zip;id\n03/04/2024;1234;1234567890123456789\n");
  await expect(page.getByRole("alert")).not.toContainText("--");
  await expectUsable(page);
  await button(page, "Dates such as 03/04: Day first").click();
  await expect(region(page, "First rows").getByRole("cell")).toHaveText(["2024-04-03", "1234", "1234567890123456789"]);
  await page.getByLabel("Type of zip").selectOption("string");
  await expect(region(page, "First rows").getByRole("columnheader").nth(1)).toHaveText("zipstring");
  await expectUsable(page);
  await button(page, "Load").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("bronze.dia_sales");
  expect(await lake.sql("SELECT day, typeof(zip) FROM bronze.dia_sales")).toContain("2024-04-03,string");

  await drop(page, "Día sales.csv", "day;zip;id\n2024-05-06;1;2\n");
  await button(page, "Replace it").click();
  await expect(region(page, "First rows")).toContainText("2024-05-06");
  await button(page, "Load").click();
  await expect(page.getByRole("alert")).toContainText("already exists");
});

test("a workbook becomes a view of its folder, which takes a later file", async ({ page, lake }) => {
  await page.goto(lake.url("/load"));
  await page.getByLabel("Files", { exact: true }).setInputFiles(join(import.meta.dirname, "accounts.xlsx"));
  await button(page, "Sheet: First quarter").click();
  await expect(page.getByRole("note")).toContainText("Passed over the title");
  await page.getByRole("combobox", { name: "Kind" }).selectOption("view");
  await button(page, "Load").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("bronze.accounts");
  await expect(page.getByRole("row").nth(2)).toContainText("2024-02-29Rent-300.00");

  await goTo(page, "Load files");
  await page.getByLabel("Folder below Files").fill("uploads/accounts");
  await drop(page, "notes.xlsx", "no workbook");
  await expect(page.getByRole("alert")).toContainText("Files/uploads/accounts/notes.xlsx: this is not a workbook");
  await expect(lake.run("refresh")).rejects.toThrow();
});
