TEST 'an event that comes late splits a period' OF silver.customers
GIVEN bronze.customer_events (id, name, city, operation, changed)
VALUES
  (1, 'Customer 1', 'Oslo', 'INSERT', '2024-01-01'),
  (1, NULL, NULL, 'DELETE', '2024-09-01'),
  (1, 'Customer 1', 'Rome', 'UPDATE', '2024-05-01')
EXPECT ROWS (city, __START_AT, __END_AT)
VALUES ('Oslo', '2024-01-01', '2024-05-01'), ('Rome', '2024-05-01', '2024-09-01');

TEST 'an order without an amount is dropped' OF bronze.orders
GIVEN FILES (id, amount) VALUES (1, 5.00), (2, 0.00)
EXPECT ROWS (id) VALUES (1);
