"""Bronze to gold as people write it: dirty text is cast, deduplicated, checked, joined and summed."""

from pathlib import Path

from ..duckdb_shell import duckdb, literal
from ..lake import Lake
from . import LoadedWorkload, View

ORDER_EVENTS = 3_000_000
CUSTOMERS = 200_000
PRODUCTS = 5_000

# Every tenth event repeats the order before it. About one order in twenty has a value that cannot be cast.
TABLES = {
    "bronze.order_events": f"""
        SELECT n AS event_id,
          CAST(n - CAST(n % 10 = 9 AS INT) AS VARCHAR) AS order_id,
          CASE WHEN hash(n, 1) % 100 = 0 THEN '' ELSE ' ' || (hash(n, 2) % {CUSTOMERS + 2000}) END AS customer_id,
          'sku-' || (hash(n, 3) % {PRODUCTS}) AS sku,
          CASE WHEN hash(n, 4) % 50 = 0 THEN 'unknown'
            ELSE CAST(DATE '2022-01-01' + CAST(n * 1095 // {ORDER_EVENTS} AS INT) AS VARCHAR) END AS order_date,
          CAST(1 + hash(n, 5) % 9 AS VARCHAR) AS quantity,
          CASE WHEN hash(n, 6) % 40 = 0 THEN 'n/a'
            ELSE printf('$%d.%02d ', hash(n, 7) % 500, hash(n, 8) % 100) END AS price,
          ['Shipped', 'shipped ', 'OPEN', 'open', 'Cancelled'][CAST(1 + hash(n, 9) % 5 AS INT)] AS status
        FROM range({ORDER_EVENTS}) events(n)""",
    "bronze.customer_events": f"""
        SELECT n AS event_id,
          CAST(n % {CUSTOMERS} AS VARCHAR) AS customer_id,
          printf(' Customer %x ', hash(n, 1) % 100000000) AS name,
          CASE WHEN hash(n, 2) % 30 = 0 THEN 'none' ELSE printf('User%d@Example.com', n) END AS email,
          ['fr', 'DE ', 'us', 'US', 'jp', ''][CAST(1 + hash(n, 3) % 6 AS INT)] AS country
        FROM range({CUSTOMERS * 3 // 2}) events(n)""",
    "bronze.products": f"""
        SELECT 'SKU-' || n AS sku, 'Product ' || n AS product, 'Category ' || (n % 40) AS category
        FROM range({PRODUCTS}) products(n)""",
}


def dropping(name: str, query: str, *checks: str) -> View:
    rules = ", ".join(f"CONSTRAINT rule{index} CHECK ({check}) ON MISMATCH DROP" for index, check in enumerate(checks))
    return View(name, query, constraints=f"({rules})", keeps=" AND ".join(checks))


VIEWS = [
    dropping(
        "silver.customers",
        """SELECT TRY_CAST(customer_id AS INT) AS customer_id, trim(name) AS name, lower(trim(email)) AS email,
          coalesce(nullif(upper(trim(country)), ''), 'UNKNOWN') AS country
        FROM (SELECT *, row_number() OVER (PARTITION BY customer_id ORDER BY event_id DESC) AS age
          FROM bronze.customer_events) AS events
        WHERE age = 1""",
        "email LIKE '%@%'",
    ),
    dropping(
        "silver.orders",
        """SELECT TRY_CAST(order_id AS BIGINT) AS order_id, TRY_CAST(trim(customer_id) AS INT) AS customer_id,
          upper(sku) AS sku, TRY_CAST(order_date AS DATE) AS order_date, TRY_CAST(quantity AS INT) AS quantity,
          TRY_CAST(trim(replace(price, '$', '')) AS DECIMAL(10, 2)) AS price, lower(trim(status)) AS status
        FROM (SELECT *, row_number() OVER (PARTITION BY order_id ORDER BY event_id DESC) AS age
          FROM bronze.order_events) AS events
        WHERE age = 1""",
        "customer_id IS NOT NULL",
        "order_date IS NOT NULL",
        "price > 0",
    ),
    dropping(
        "gold.sales",
        """SELECT o.order_id, o.order_date, o.customer_id, c.name, c.country, p.product, p.category, o.quantity,
          CAST(o.quantity * o.price AS DECIMAL(12, 2)) AS amount
        FROM silver.orders o
        LEFT JOIN silver.customers c ON c.customer_id = o.customer_id
        LEFT JOIN bronze.products p ON p.sku = o.sku
        WHERE o.status <> 'cancelled'""",
        "country IS NOT NULL",
    ),
    View(
        "gold.monthly_sales",
        """SELECT year(order_date) AS year, month(order_date) AS month, country, category, count(*) AS orders,
          sum(amount) AS amount
        FROM gold.sales GROUP BY year(order_date), month(order_date), country, category""",
    ),
    View(
        "gold.customer_totals",
        """SELECT c.customer_id, c.name, c.country, coalesce(t.orders, 0) AS orders, t.amount, t.last_order
        FROM silver.customers c
        LEFT JOIN (SELECT customer_id, count(*) AS orders, sum(amount) AS amount, max(order_date) AS last_order
          FROM gold.sales GROUP BY customer_id) AS t ON t.customer_id = c.customer_id""",
    ),
]


class Medallion(LoadedWorkload):
    def __init__(self) -> None:
        self.title = "Medallion"
        self.tables = list(TABLES)
        self.views = VIEWS

    def make_files(self, folder: Path) -> dict[str, Path]:
        files = {table: folder / f"{table}.parquet" for table in TABLES}
        duckdb(*(f"COPY ({query}) TO {literal(files[table])}" for table, query in TABLES.items()))
        return files

    def append(self, lake: Lake, share: float) -> None:
        """Nine in ten of the events are new orders, and the rest are new versions of recent ones."""
        count = round(ORDER_EVENTS * share)
        order = f"CAST(order_id AS BIGINT) + CASE WHEN event_id % 10 = 0 THEN 0 ELSE {count} END"
        lake.sql(
            f"""INSERT INTO bronze.order_events
            SELECT event_id + {count}, CAST({order} AS STRING), customer_id, sku, order_date, '10', price, status
            FROM bronze.order_events WHERE event_id >= {ORDER_EVENTS - count}"""
        )

    def update(self, lake: Lake, share: float) -> None:
        first = ORDER_EVENTS - round(ORDER_EVENTS * share)
        lake.sql(f"UPDATE bronze.order_events SET quantity = '10' WHERE event_id >= {first}")
