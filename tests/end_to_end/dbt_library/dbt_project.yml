name: library
profile: library
flags:
  send_anonymous_usage_stats: false
models:
  library:
    +persist_docs: {relation: true, columns: true}
seeds:
  library:
    loans:
      +column_types: {fee: "decimal(8,2)"}
