-- Each file is taken once, and its rows stay when the file is deleted.
CREATE OR REFRESH STREAMING TABLE bronze.customer_events
TBLPROPERTIES ('mlv.badFiles' = 'SET_ASIDE')
AS SELECT *, _metadata.file_name AS file
FROM STREAM read_files('${landing}/customers', format => 'json');

CREATE OR REFRESH STREAMING TABLE bronze.orders (
  CONSTRAINT has_amount EXPECT (amount > 0) ON VIOLATION DROP ROW,
  CONSTRAINT is_whole EXPECT (_rescued_data IS NULL)
)
AS SELECT *
FROM STREAM read_files('${landing}/orders', format => 'csv', schemaHints => 'amount DECIMAL(10, 2)');
