"""`mlv sql` on a terminal."""

import contextlib
import os
import pty
import select
import subprocess
import termios
import time

import pytest
from program import PROGRAM, environment

PATIENCE_SECONDS = 60
CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor = descriptor
        self.process = process
        self.unread = b""

    def type(self, text):
        os.write(self.descriptor, text.encode())

    def expect(self, text):
        """Returns what came before the text."""
        while text.encode() not in self.unread:
            assert select.select([self.descriptor], [], [], PATIENCE_SECONDS)[0], f"no {text!r} in {self.unread!r}"
            self.unread += os.read(self.descriptor, 4096)
        before, self.unread = self.unread.split(text.encode(), 1)
        return before.decode()

    def prompt(self, text="dbo> "):
        """Also waits for the editor to take over the terminal, which it does just after it prompts."""
        before = self.expect(text)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while termios.tcgetattr(self.descriptor)[3] & termios.ICANON:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return before


@contextlib.contextmanager
def open_shell(mlv, format="csv", **variables):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (40, 200))
    with subprocess.Popen(
        [PROGRAM, "--lake", mlv.lake, "--format", format, "sql"],
        env=environment(TERM="xterm", HOME=mlv.lake.parent, **variables),
        preexec_fn=lambda: os.login_tty(theirs),
    ) as process:
        os.close(theirs)
        try:
            terminal = Terminal(ours, process)
            terminal.prompt()
            yield terminal
        finally:
            process.kill()
            os.close(ours)


@pytest.fixture
def shell(mlv):
    with open_shell(mlv) as terminal:
        yield terminal


def test_statement_runs_at_a_semicolon_outside_quotes(shell):
    shell.type("SELECT 'é;\n")
    shell.prompt("...> ")
    shell.type("b' AS text;\n")
    shell.expect('text\r\n"é;\r\nb"')


def test_error_is_coloured_and_does_not_end_the_shell(shell):
    shell.type("SELEC 1;\n")
    assert "\x1b[1;31merror:" in shell.expect("PARSE_SYNTAX_ERROR")
    shell.prompt()
    shell.type("CREATE SCHEMA gold; USE gold;\n")
    shell.prompt("gold> ")
    shell.type(CTRL_D)
    assert shell.process.wait(PATIENCE_SECONDS) == 0


def test_no_color_is_heeded(mlv):
    with open_shell(mlv, NO_COLOR="1") as shell:
        shell.type("SELEC 1;\n")
        assert shell.expect("PARSE_SYNTAX_ERROR").endswith("\nerror: [")


def test_tab_completes_keywords_schemas_tables_and_columns(mlv, shell):
    mlv.sql("CREATE SCHEMA warehouse; CREATE TABLE warehouse.shipments AS SELECT 6 * 7 AS GrossWeight")
    for typed, completed in [("sele", "ct"), (" * FROM wareh", "ouse."), ("sh", "ipments"), (" WHERE Gross", "Weight")]:
        shell.type(typed + "\t")
        shell.expect(completed)
    shell.type(" > 0;\n")
    shell.expect("GrossWeight\r\n42")


def test_tab_completes_functions(shell):
    shell.type("SELECT coal\t")
    shell.expect("esce")


def test_result_too_wide_for_the_screen_has_a_line_for_each_value(mlv):
    with open_shell(mlv, "table", NO_COLOR="1") as shell:
        shell.type("SELECT 1 AS a, 2 AS bb, NULL AS c, 4 AS d, repeat('x', 190) AS e;\n")
        shell.expect("-- row 1\r\na   1\r\nbb  2\r\nc   NULL\r\n")


def test_long_result_is_cut_short_and_counted(mlv):
    with open_shell(mlv, "table", NO_COLOR="1") as shell:
        shell.type("SELECT id FROM range(5000) ORDER BY id;\n")
        assert shell.expect("(the first 1,000 of 5,000 rows)").split()[-1] == "999"


def test_pasted_tab_is_white_space(shell):
    shell.type("SELECT\t6 * 7 AS a\t;\n")
    shell.expect("a\r\n42")


def test_history_outlasts_the_shell(mlv, shell):
    shell.type("SELECT 6 -- six\n")
    shell.prompt("...> ")
    shell.type("* 7 AS answer;\n")
    shell.prompt()
    shell.type("exit\n")
    assert shell.process.wait(PATIENCE_SECONDS) == 0
    with open_shell(mlv) as later:
        later.type(UP + "\n")
        later.expect("answer\r\n42")


def test_ctrl_c_cancels_a_query(shell):
    shell.type("SELECT 1 AS started; SELECT max(id % 7) FROM range(1000000000000);\n")
    shell.expect("started\r\n1")
    shell.type(CTRL_C)
    shell.expect("MLV_CANCELLED")
    shell.prompt()
    shell.type("SELECT 6 * 7 AS answer;\n")
    shell.expect("answer\r\n42")


def test_ctrl_c_right_behind_other_keys_is_not_lost(shell):
    for _ in range(50):
        shell.type("more" + CTRL_C)
        assert shell.prompt().endswith("more^C\r\n")


def test_ctrl_c_forgets_an_unfinished_statement(shell):
    shell.type("SELECT nonsense (\n")
    shell.prompt("...> ")
    shell.type("more")
    shell.expect("more")
    shell.type(CTRL_C)
    shell.prompt()
    shell.type("SELECT 6 * 7 AS answer;\n")
    shell.expect("answer\r\n42")
