"""Real Spark with Delta, on the tables of a test's lake."""

from delta_tables import bag
from spark.client import Failure


class Spark:
    """Takes SQL in which {t} stands for the lake's table dbo.t."""

    def __init__(self, session, mlv):
        self.session, self.mlv = session, mlv

    def __getitem__(self, name):
        return f"delta.`{self.mlv.folder(f'dbo.{name}')}`"

    def run(self, sql):
        result = self.session.run(sql.format_map(self))
        assert not isinstance(result, Failure), f"{sql}: {result}"
        return result

    def rows(self, sql):
        return bag(self.run(sql).rows)

    def agreed_rows(self, table, columns="*"):
        """The rows, as text, that both Spark and we read."""
        theirs = self.run(f"SELECT {columns} FROM {{{table}}}")
        texts = ", ".join(f"CAST(`{name}` AS STRING)" for name in theirs.names)
        assert bag(self.mlv.rows(f"SELECT {texts} FROM {table}")) == bag(theirs.rows), table
        return bag(theirs.rows)
