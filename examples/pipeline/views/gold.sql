-- An order counts for the city in which its customer lived on that day. 2024 is closed, and stays as it was reported.
CREATE OR REFRESH MATERIALIZED VIEW gold.sales (
  year INT NOT NULL,
  city STRING COMMENT 'Where the customer lived on the day of the order',
  total DECIMAL(20, 2)
)
FROZEN WHERE (year < 2025)
AS SELECT o.year, c.city, sum(o.amount)
FROM bronze.orders o
LEFT JOIN silver.customers c ON c.id = o.customer AND o.day >= c.__START_AT AND (o.day < c.__END_AT OR c.__END_AT IS NULL)
GROUP BY o.year, c.city;
