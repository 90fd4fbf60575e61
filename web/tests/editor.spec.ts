import { expect } from "@playwright/test";
import { readFileSync } from "node:fs";
import { button, goTo, node, region, runSql, shop, test, writeSql } from "./fixtures";

test("an error is marked where it is", async ({ page, lake }) => {
  await lake.sql(shop);
  await page.goto(lake.url("/editor"));
  const mark = page.locator(".cm-lintRange-error");
  // The emoji is one character to the server, and two to the browser.
  await writeSql(page, "SELECT 41 + 1;\nSELECT '😀', totl FROM orders");
  await page.keyboard.press("Control+Enter");
  await expect(mark).toHaveText("totl");
  await expect(page.getByRole("alert")).toContainText("Did you mean total?");
  await expect(page.getByRole("alert").locator(".message code")).toHaveText(["totl", "total"]);
  await expect(page.getByRole("cell")).toHaveText("42");

  await writeSql(page, "This is not run;\nSELECT id FROM ordrs");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.press("Control+Enter");
  await expect(mark).toHaveText("ordrs");
});

test("tabs keep their sessions, texts and history, also while another page is shown", async ({ page, lake }) => {
  await lake.sql(shop);
  await page.goto(lake.url("/editor"));
  await runSql(page, "CREATE TEMPORARY VIEW mine AS SELECT 1234567890123456789 AS n");
  await runSql(page, "SELECT * FROM mine");
  await expect(page.getByRole("cell")).toHaveText("1234567890123456789");
  await button(page, "New tab").click();
  await writeSql(page, "SELECT * FROM mine");
  await button(page, "Run").click();
  await expect(page.getByRole("alert")).toContainText("NOT_FOUND");

  await writeSql(page, "CREATE TABLE started (id INT); SELECT max(id % 7) FROM range(1000000000000)");
  await button(page, "Run").click();
  await goTo(page, "Lineage");
  await node(page, "dbo.orders").dblclick();
  await button(page, "Query").click();
  await writeSql(page, "SELECT 'typed'");
  await button(page, "Query 2").click();
  await expect(page.getByRole("textbox", { name: "SQL" })).toContainText("CREATE TABLE started");
  await button(page, "Stop").click();
  await expect(region(page, "Results")).toContainText("Stopped");

  await page.reload();
  await button(page, "Query 1").click();
  await button(page, "Run").click();
  await expect(page.getByRole("cell")).toHaveText("1234567890123456789");
  await button(page, "History").click();
  await page.getByRole("button", { name: "CREATE TEMPORARY VIEW" }).click();
  await expect(page.getByRole("textbox", { name: "SQL" })).toContainText("CREATE TEMPORARY VIEW");
});

test("a result is paged, filtered and downloaded whole", async ({ page, lake }) => {
  await page.goto(lake.url("/editor"));
  await runSql(page, "SELECT id, if(id = 19999, '=1+1', 'plain') AS text, -id AS minus FROM range(20000) ORDER BY id");
  for (let turn = 1; turn <= 5; turn++) {
    await button(page, "Next page").click();
    await expect(page.getByRole("cell").first()).toHaveText(String(100 * turn));
  }
  const saving = page.waitForEvent("download");
  await button(page, "Download").click();
  const lines = readFileSync(await (await saving).path(), "utf8").split("\r\n");
  expect([lines.length, lines[0], lines.at(-2)]).toEqual([20002, "\ufeffid,text,minus", "19999,'=1+1,-19999"]);
  await page.getByLabel("Filter rows").fill("=1");
  await expect(page.getByRole("cell")).toHaveText(["19999", "=1+1", "-19999"]);
});

test("a table of the list becomes a query, and an endless query is stopped", async ({ page, lake }) => {
  await lake.sql(shop);
  await page.goto(lake.url("/editor"));
  await page.getByLabel("Find a table").fill("raw peo");
  await button(page, "raw_people").click();
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("cell")).toHaveText("Ada");

  await writeSql(page, "CREATE TABLE started (id INT); SELECT max(id % 7) FROM range(1000000000000)");
  await button(page, "Run").click();
  await expect.poll(() => lake.sql("SHOW TABLES")).toContain("started");
  await button(page, "Stop").click();
  await expect(region(page, "Results")).toContainText("Stopped");
  // The server logs a request once its SQL has ended.
  await expect.poll(() => lake.log).toMatch(/"route":"\/api\/v1\/sql","status":"4/);
  await expect(button(page, "Run")).toBeEnabled();
});
