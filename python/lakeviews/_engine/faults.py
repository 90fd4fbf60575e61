"""Converts Spark's exceptions to the error replies that `mlv` expects."""

import re

CONDITION = re.compile(r"\[([A-Z][A-Z_0-9]+)(\.[A-Z_0-9.]+)?\] (.*)")
# Error conditions that only say that a task failed. A later condition in the message has the cause.
WRAPPERS = ("TASK_WRITE_FAILED", "USER_RAISED_EXCEPTION", "INTERNAL_ERROR")
LOST_TASK = re.compile(r"^.*Job aborted due to stage failure: .*?\(\S+ executor \S+\): ")
FILE_FAULTS = re.compile(
    r"FAILED_READ_FILE|PATH_NOT_FOUND|UnsupportedFileSystemException|AccessDeniedException|Mkdirs failed"
    r"|No space left|Class org\.apache\.hadoop\.fs\S+ not found"
)


class StartError(Exception):
    """Spark could not be reached or started. `__cause__` says why."""


def first_line(error: BaseException | None) -> str:
    lines = [line.strip() for line in str(error).strip().split("\n")]
    # The first line of a Java exception that came through Py4J says only which method was called.
    is_wrapped = len(lines) > 1 and lines[0].startswith("An error occurred while calling")
    line = lines[1].removeprefix(": ") if is_wrapped else lines[0]
    return LOST_TASK.sub("", line)[:1000] or type(error).__name__


def describe_start(cause: BaseException | None, address: str) -> dict[str, str]:
    if isinstance(cause, ImportError):
        message = f"the Spark engine needs PySpark: {first_line(cause)}"
        hint = "Install lakeviews[spark], or set MLV_PYTHON to a Python that has it."
    else:
        # What follows a semicolon may be a token.
        message = f"cannot reach or start Spark at {address.partition(';')[0]}"
        is_remote = address.startswith("sc://")
        message += "" if is_remote else f": {first_line(cause)}"
        hint = "Check the address." if is_remote else "Check the address, and that Java 17 or 21 is installed."
    return {"code": "MLV_EXECUTION_ERROR", "message": message, "hint": hint, "without_values": message}


def describe_fault(error: Exception, address: str) -> dict[str, str]:
    if isinstance(error, StartError):
        return describe_start(error.__cause__, address)
    text = str(error)
    if type(error).__name__ == "PythonException" or "PythonException" in text:
        raised = re.findall(r"^[\w.]*(?:Error|Exception)\b(?!.*(?:PythonException|spark\.)).*", text, re.MULTILINE)
        return {
            "code": "MLV_EXECUTION_ERROR",
            "message": f"a Python function failed: {(raised or [first_line(error)])[0]}",
            "without_values": "a Python function failed",
        }
    found = [CONDITION.match(text, start.start()) for start in re.finditer(r"\[[A-Z]", text)]
    conditions = [condition for condition in found if condition]
    if fault := FILE_FAULTS.search(text):
        line = text[text.rfind("\n", 0, fault.start()) + 1 :].partition("\n")[0]
        if "FAILED_READ_FILE.NO_HINT" not in line or len({condition[1] for condition in conditions}) == 1:
            return {"code": "MLV_STORAGE_ERROR", "message": f"on Spark, {line[:1000]}"}
    if not conditions:
        return {"code": "MLV_EXECUTION_ERROR", "message": f"on Spark, {first_line(error)}"}
    causes = [condition for condition in conditions if condition[1] not in (*WRAPPERS, "FAILED_READ_FILE")]
    cause = (causes or conditions[-1:])[0]
    message = "on Spark, " + cause[3].partition(" SQLSTATE:")[0].rstrip(". ")[:1000]
    # Spark analyses a query before it reads any row, so these messages cannot contain sensitive values.
    is_of_query = type(error).__name__ in ("AnalysisException", "ParseException")
    return {"code": cause[1], "message": message} | ({"without_values": message} if is_of_query else {})
