"""The PySpark process of the Spark engine. `mlv` plans the work, and this package submits it to Spark."""
