import { expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import {
  button,
  expectQueuedRun,
  expectRunStatus,
  expectUsable,
  goTo,
  link,
  node,
  region,
  runSql,
  shop,
  test,
  writeSql,
} from "./fixtures";
import { root } from "./lake";

test("a retry takes the stale views above, and the failed rows say how many they stand for", async ({ page, lake }) => {
  await lake.sql(`CREATE TABLE bronze AS SELECT 1L AS n; CREATE MATERIALIZED LAKE VIEW silver AS FROM bronze;
    CREATE MATERIALIZED LAKE VIEW gold (CONSTRAINT small CHECK (n < 10)) AS FROM silver;
    INSERT INTO bronze SELECT id + 10 FROM range(1851)`);
  await page.goto(lake.url("/"));
  await button(page, "Refresh all").dblclick();
  await expectQueuedRun(page, "Failed");
  await link(page, "small: 1,851").click();
  await expect(region(page, "100 of 1,851 rejected rows")).toBeVisible();
  await page.goBack();
  await lake.sql("DELETE FROM bronze WHERE n > 1");
  await button(page, "Retry").click();
  await expectRunStatus(page, "Completed");
  expect(await lake.sql("SELECT count(*) FROM sys_runs WHERE Trigger = 'api'")).toMatch(/\n1\n/);
});

test("a double click opens a node that the panel comes to cover", async ({ page, lake }) => {
  await lake.sql(
    `${shop}; CREATE MATERIALIZED LAKE VIEW a AS FROM revenue; CREATE MATERIALIZED LAKE VIEW last AS FROM a`,
  );
  await page.goto(lake.url("/"));
  await node(page, "dbo.last").dblclick({ delay: 60 });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("dbo.last");
});

test("a preview follows the command line, and the palette puts an exact name first", async ({ page, lake }) => {
  await lake.sql("CREATE TABLE all_orders (n BIGINT); CREATE TABLE orders (n BIGINT)");
  await page.goto(lake.url("/runs"));
  await page.getByRole("button", { name: "Go to" }).click();
  await page.getByRole("combobox").fill("orders");
  await expect(page.getByRole("option").first()).toContainText("dbo.orders");
  await page.keyboard.press("Enter");
  await link(page, "Preview").click();
  await expect(region(page, "0 rows")).toBeVisible();
  await lake.sql("INSERT INTO orders VALUES (1234567890123456789)");
  await expect(page.getByRole("cell")).toHaveText("1234567890123456789");
});

test("many runs are a trend, and a filter finds those beyond the first page", async ({ page, lake }) => {
  await lake.sql(
    "CREATE TABLE t (n INT); CREATE MATERIALIZED LAKE VIEW v (CHECK (n > 0)) AS FROM t; INSERT INTO t VALUES (0)",
  );
  await expect(lake.run("refresh")).rejects.toThrow();
  await lake.sql(`DELETE FROM t; ${"REFRESH MATERIALIZED LAKE VIEW v;".repeat(61)}`);
  await page.goto(lake.url("/runs?status=Failed"));
  await expect(page.getByRole("row")).toHaveCount(2);
  await goTo(page, "Quality");
  await expect(region(page, "Runs").locator(".recharts-bar-rectangle path")).toHaveCount(63);
});

test("a focus has all its nodes in view, and a column's lineage starts with the direct path", async ({
  page,
  lake,
}) => {
  const views = Array.from(
    { length: 55 },
    (_, index) => `CREATE VIEW v${index + 1} AS SELECT * FROM v${Math.floor(index / 3)} WHERE b > 0;`,
  );
  await lake.sql(`CREATE TABLE v0 (a INT, b INT); ${views.join("")}`);
  await page.goto(lake.url("/?focus=dbo.v0&select=dbo.v0"));
  await expect(page.locator(".react-flow .node")).toHaveCount(56);
  for (const each of await page.locator(".react-flow .node").all()) await expect(each).toBeInViewport({ ratio: 1 });
  await page.goto(lake.url("/views/dbo.v55/columns?column=a"));
  await expect(page.locator(".react-flow .node")).toHaveCount(5);
  expect((await node(page, "dbo.v55.a").boundingBox())?.width).toBeGreaterThan(120);
});

test("a schedule fires when its form says, and a change from elsewhere is not undone", async ({ page, lake }) => {
  await lake.sql(`${shop}; CREATE SCHEDULE s EVERY 5 HOURS`);
  await page.goto(lake.url("/schedules/s"));
  const asked = page.waitForResponse(/timetable/);
  await page.reload();
  const { times } = (await (await asked).json()) as { times: string[] };
  expect(await lake.get("/schedules/s")).toMatchObject({ next: times[0] });
  await lake.sql("ALTER SCHEDULE s PAUSE");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("changed elsewhere");
  expect(await lake.get("/schedules/s")).toMatchObject({ enabled: false });
});

test("a proxy's failure is a banner, an old link keeps the token, and signing out leaves no SQL", async ({
  page,
  lake,
}) => {
  await lake.sql(shop);
  await page.goto(lake.url("/"));
  await expect(node(page, "dbo.orders")).toBeVisible();
  await page.route("**/api/**", (route) => route.fulfill({ status: 502, body: "Bad Gateway" }));
  await page.waitForResponse(/v1\/lake/);
  await expect(page.getByRole("note")).toContainText("status 502");
  await expect(node(page, "dbo.orders")).toBeVisible();
  await page.unroute("**/api/**");
  await expect(page.getByRole("note")).toHaveCount(0);

  await page.goto(new URL("/editor#token=old", lake.link).href);
  await runSql(page, "SELECT 'secret'");
  await goTo(page, "New view");
  await writeSql(page, "SELECT 'secret'");
  await button(page, "Sign out").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Sign in");
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).toBe("[{},{}]");
});

test.describe("at 1280 pixels, behind TLS", () => {
  test.use({ viewport: { width: 1280, height: 720 }, ignoreHTTPSErrors: true });

  for (const colorScheme of ["light", "dark"] as const) {
    test(`every page is accessible and whole in ${colorScheme}`, async ({ page, lake }) => {
      const [certificate, key] = [join(lake.folder, "lake.crt"), join(lake.folder, "lake.key")];
      const request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=localhost",
        "-out",
        certificate,
        "-keyout",
        key,
      ];
      execFileSync(join(root, ".env/toolchain/bin/openssl"), request, { stdio: "ignore" });
      await lake.stop();
      await lake.serve("0", "--tls-cert", certificate, "--tls-key", key);
      await lake.sql(`${shop}; CREATE SCHEDULE nightly DAILY AT '03:00'`);
      const { run_id } = JSON.parse(await lake.run("refresh", "--format", "json")) as { run_id: string };
      await page.emulateMedia({ colorScheme });
      const tabs = ["", "definition", "columns?column=total", "quality", "preview", "history", "rejects"];
      const pages = [
        "/?select=dbo.orders",
        "/runs",
        `/runs/${run_id}`,
        "/quality",
        "/schedules",
        "/schedules/nightly",
        "/editor",
        "/load",
        "/edit/dbo.orders",
      ];
      for (const path of [...pages, ...tabs.map((tab) => `/views/dbo.orders/${tab}`)]) {
        await page.goto(lake.url(path));
        await expect(page.locator("h1")).toBeVisible();
        await expectUsable(page);
      }
      expect(page.url()).toMatch(/^https:/);
    });
  }
});
