"""A view's Python UDFs, in the form that its definition stores."""

import base64
import json
import pickle
import sys
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

FORMAT = 1


@dataclass(frozen=True)
class Function:
    name: str
    # The return type, in Spark's JSON form.
    result_type: str
    # PySpark's evaluation type, which says whether the UDF is called by row, by Arrow batch and so on.
    kind: int
    python_version: str
    # A pickle of the function and its type, in Base64.
    code: str

    def register(self, session: "SparkSession", *, runs: bool) -> None:
        from pyspark.sql.types import _parse_datatype_json_string
        from pyspark.sql.utils import is_remote

        if is_remote():
            from pyspark.sql.connect.udf import UserDefinedFunction
        else:
            from pyspark.sql.udf import UserDefinedFunction

        body = self._load() if runs else lambda *_: None
        result_type = _parse_datatype_json_string(self.result_type)
        session.udf.register(self.name, UserDefinedFunction(body, result_type, self.name, self.kind)._wrapped())

    def _load(self) -> object:
        version = "{}.{}".format(*sys.version_info)
        if version != self.python_version:
            raise ValueError(f"{self.name} was declared with Python {self.python_version}, and this is {version}")
        return pickle.loads(base64.b64decode(self.code))[0]


def encode_functions(functions: list[Function]) -> str:
    return json.dumps({"format": FORMAT, "functions": [asdict(function) for function in functions]})


def decode_functions(text: str) -> list[Function]:
    if not text:
        return []
    document = json.loads(text)
    if document["format"] > FORMAT:
        raise ValueError("the view's Python functions were stored by a newer LakeViews")
    return [Function(**function) for function in document["functions"]]
