-- Where each customer has lived, and when. Events may come late, or twice.
CREATE OR REFRESH STREAMING TABLE silver.customers;

CREATE FLOW moves AS AUTO CDC INTO silver.customers
FROM STREAM(bronze.customer_events)
KEYS (id)
APPLY AS DELETE WHEN operation = 'DELETE'
SEQUENCE BY CAST(changed AS DATE)
COLUMNS id, name, city
STORED AS SCD TYPE 2
TRACK HISTORY ON (city);
