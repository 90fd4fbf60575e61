import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { Lake } from "./lake";

/** Every test also fails on an uncaught error, on a breach of the content policy, and on a request to another host. */
export const test = base.extend<{ lake: Lake }>({
  lake: async ({ page }, provide, testInfo) => {
    const lake = new Lake();
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on(
      "console",
      (message) => message.text().includes("Content Security Policy") && problems.push(message.text()),
    );
    page.on("request", (request) => {
      const { protocol, origin } = new URL(request.url());
      if (!["data:", "blob:"].includes(protocol) && origin !== new URL(lake.link).origin)
        problems.push(`requested ${request.url()}`);
    });
    try {
      await lake.serve();
      await provide(lake);
      if (testInfo.errors.length > 0) await testInfo.attach("server", { body: lake.log });
    } finally {
      await lake.remove();
    }
    expect(problems).toEqual([]);
  },
});

/** Two areas. One order has a negative total, and is dropped. */
export const shop = `
  CREATE TABLE raw_orders AS SELECT * FROM VALUES (1, 'FR', 12), (2, 'DE', -3), (3, 'FR', 7) AS t (id, country, total);
  CREATE TABLE raw_people AS SELECT 'Ada' AS name;
  CREATE MATERIALIZED LAKE VIEW orders (CONSTRAINT positive CHECK (total > 0) ON MISMATCH DROP)
    TBLPROPERTIES ('mlv.area' = 'sales') AS SELECT * FROM raw_orders;
  CREATE MATERIALIZED LAKE VIEW revenue TBLPROPERTIES ('mlv.area' = 'sales')
    AS SELECT country, sum(total) AS total FROM orders GROUP BY country;
  CREATE MATERIALIZED LAKE VIEW people TBLPROPERTIES ('mlv.area' = 'staff') AS SELECT * FROM raw_people`;

export function button(scope: Page | Locator, name: string): Locator {
  return scope.getByRole("button", { name, exact: true });
}

export function link(scope: Page | Locator, name: string): Locator {
  return scope.getByRole("link", { name, exact: true });
}

export function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function row(scope: Page | Locator, text: string): Locator {
  return scope.getByRole("row").filter({ hasText: text });
}

/** A node of the graph. */
export function node(page: Page, name: string): Locator {
  return page.locator(".react-flow").getByTitle(name, { exact: true });
}

export async function goTo(page: Page, section: string): Promise<void> {
  await page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name: section }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(section);
}

export async function writeSql(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "SQL" }).fill(text);
}

export async function runSql(page: Page, text: string): Promise<void> {
  await writeSql(page, text);
  await button(page, "Run").click();
  await expect(region(page, "Results")).toContainText("Finished in");
}

/** The page breaks no rule of WCAG 2.1 AA that a program can test, and nothing on it is wider than the window. */
export async function expectUsable(page: Page): Promise<void> {
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  const { violations } = await new AxeBuilder({ page })
    .withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"])
    .analyze();
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary ?? ""}`),
  );
  expect.soft(found, page.url()).toEqual([]);
  const cut = await page
    .locator("main, main .card, main .table:not(.grid)")
    .evaluateAll((parts) =>
      parts.filter((part) => part.scrollWidth > part.clientWidth + 1).map((part) => part.textContent.slice(0, 80)),
    );
  expect.soft(cut, page.url()).toEqual([]);
}

/** Follows the message that a refresh was queued, and waits until the run has this status. */
export async function expectQueuedRun(page: Page, status: string): Promise<void> {
  await link(page, "Open run").click();
  await expectRunStatus(page, status);
}

export async function expectRunStatus(page: Page, status: string): Promise<void> {
  await expect(page.locator(".page-header .badge")).toHaveText(status);
}
