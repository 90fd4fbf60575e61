from ._runs import Run


class LakeError(Exception):
    """An error from LakeViews. `code` is the command line's error code, such as TABLE_OR_VIEW_NOT_FOUND. `message`
    includes the position in the SQL, if there is one."""

    def __init__(self, code: str, message: str, hint: str | None = None) -> None:
        super().__init__(code, message, hint)
        self.code, self.message, self.hint = code, message, hint

    def __str__(self) -> str:
        return f"[{self.code}] {self.message}" + (f"\n  hint: {self.hint}" if self.hint else "")


class RefreshError(LakeError):
    """Raised when a view of a run fails. The code and message are the first failure's; `run` has all results."""

    def __init__(self, run: Run) -> None:
        failed = [view for view in run.views.values() if view.status != "Skipped" and view.error]
        error = failed[0].error if failed else None
        if error:
            super().__init__(error.code, f"{failed[0].name}: {error.message}")
        else:
            super().__init__("MLV_RUN_INTERRUPTED", f"the run {run.id} did not complete")
        self.args = (run,)
        self.run = run


class LakeWarning(UserWarning):
    """A warning about something that may be unintended, such as a rule that dropped rows."""
