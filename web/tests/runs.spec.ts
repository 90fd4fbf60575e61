import { expect } from "@playwright/test";
import { button, expectQueuedRun, expectRunStatus, goTo, node, region, row, test } from "./fixtures";

test("a run is cancelled, and retried", async ({ page, lake }) => {
  // With a row in its source, the view takes hours.
  await lake.sql(`
    CREATE TABLE work (n BIGINT);
    CREATE MATERIALIZED LAKE VIEW endless AS SELECT max(r.id + n) AS most FROM range(1000000000000) r JOIN work ON r.id % 7 = n;
    INSERT INTO work VALUES (1)`);
  await page.goto(lake.link);
  await button(page, "Refresh all").click();
  await expect(node(page, "dbo.endless")).toContainText("Running");
  await goTo(page, "Runs");
  await row(page, "Running").getByRole("link").click();
  await button(page, "Cancel run").click();
  await expectRunStatus(page, "Cancelled");

  await lake.sql("DELETE FROM work");
  await button(page, "Retry").click();
  await expectRunStatus(page, "Completed");
  await expect(button(page, "Retry")).toBeHidden();
});

test("a view that keeps failing is called out", async ({ page, lake }) => {
  await lake.sql(`
    CREATE TABLE source AS SELECT 1 AS id;
    CREATE MATERIALIZED LAKE VIEW checked (CONSTRAINT has_id CHECK (id IS NOT NULL)) AS SELECT * FROM source;
    INSERT INTO source VALUES (NULL)`);
  await expect(lake.run("refresh")).rejects.toThrow("has_id");
  await expect(lake.run("refresh")).rejects.toThrow("has_id");
  await page.goto(lake.url("/runs?status=Failed"));
  await expect(row(page, "Command line")).toHaveCount(2);
  await button(page, "Refresh all").click();
  await expectQueuedRun(page, "Failed");
  await goTo(page, "Quality");
  await expect(region(page, "Needs attention")).toContainText(/Keeps failing.*dbo\.checked/);
});

test("the warnings of a run are counted in the list and shown on its page", async ({ page, lake }) => {
  await lake.sql(`
    CREATE TABLE source AS SELECT 'private' AS code;
    CREATE MATERIALIZED LAKE VIEW checked (CONSTRAINT once UNIQUE (code) ON MISMATCH WARN) AS SELECT * FROM source;
    INSERT INTO source VALUES ('private')`);
  await page.goto(lake.url("/runs"));
  await button(page, "Refresh all").click();
  await expectQueuedRun(page, "Completed");
  await expect(page.getByRole("note")).toHaveText(/constraint once of dbo.checked is violated: 2 rows share their key/);
  await expect(page.getByRole("note")).not.toContainText("private");
  await goTo(page, "Runs");
  await expect(page.getByRole("row").nth(1).locator(".toned.warn")).toHaveText("1");
});
