"""What it costs to trace a row, and to erase one."""

from contextlib import ExitStack

from ..arena import Arena
from ..process import expect, measure
from ..timing import Contender
from ..workloads.warehouse import Warehouse


def accounting(arena: Arena[Warehouse], _: ExitStack) -> list[Contender]:
    """Trace and erase, with no indexes"""
    output = arena.folder / "output"

    def command(name: str, reaches: str, *arguments: str) -> Contender:
        def check() -> None:
            expect("reaches " + reaches, reaches in output.read_text(), True)

        return Contender(
            name,
            lambda: measure(arena.running.command(*arguments, "--format", "json"), output),
            check,
            lambda: arena.copy(arena.lake, "running"),
        )

    invoice, buyer = arena.lake.sql("SELECT invoice, buyer FROM gold.lines LIMIT 1 OFFSET 1234567")[0][0]
    one_invoice, one_buyer = ("--where", f"invoice = '{invoice}'"), ("--where", f"buyer = '{buyer}'")
    return [
        command("trace a row of a join", "bronze.invoices", "trace", "gold.lines", *one_invoice),
        command("trace a running total", "bronze.invoices", "trace", "gold.statements", *one_invoice),
        command("trace a row forward", "gold.turnover", "trace", "bronze.invoices", "--forward", *one_invoice),
        command("erase a buyer's invoices", "Completed", "erase", "bronze.invoices", "--yes", *one_buyer),
    ]
