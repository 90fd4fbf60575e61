"""Random calls of the registry's functions, over columns, literals and earlier expressions of known type."""

import random
import re
from dataclasses import dataclass

from .values import DATE_FORMATS, LITERALS, MEANINGFUL_TEXTS, SMALL_NUMBERS, column_name

LONGEST_OPERAND = 150
# Their results are not determined, or they are not called like functions.
LEFT_OUT = re.compile(
    r"any_value|collect_set|grouping.*|approx.*|.*_approx|mode|m(in|ax)_by|current_.*|version|typeof|"
    r"aes_encrypt|monotonically_increasing_id|input_file_name|(session_)?(window|user)|:"
)
# A large number would make them fill the memory.
GROWING = re.compile(r"repeat|space|[lr]pad|array_(repeat|insert)|sequence|format_number|b?round|ceil|floor|lag|lead")
INFIX = re.compile(r"[^\w\[~]+|and|or|div")
NUMBER = r"tinyint|smallint|int|bigint|float|double|decimal.*"
# The types that each class in a signature takes.
CLASSES = {
    "any": r".*",
    "ordered": r"(?!.*map<).*",
    "nested": r"(array|struct)<.*",
    "struct": r"struct<.*",
    "numeric": NUMBER,
    "floating": r"float|double",
    "integral": r"tinyint|smallint|int|bigint",
    "smallintegral": r"tinyint|smallint|int",
    "decimal": r"decimal.*",
    "anytimestamp": r"timestamp.*",
    "datetime": r"date|timestamp.*",
    "interval": r"interval.*",
    "yearmonth": r"interval (year|month).*",
    "daytime": r"interval (day|hour|minute|second).*",
}
LAMBDA_BODIES = ["{x}", "{x} IS NULL", "{x} > {y}", "{x} <=> {y}", "coalesce({x}, {y})", "array({y})", "{x} + small"]
FRAMES = [
    "",
    " ROWS 1 PRECEDING",
    " ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING",
    " RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING",
]


@dataclass(frozen=True)
class Form:
    kind: str
    name: str
    parameters: list[str]


def read_forms(signatures: str) -> list[Form]:
    """From the output of tests/signatures."""
    forms = []
    for line in signatures.splitlines():
        kind, name, signature = line.split("\t")
        parameters = re.split(r", (?=[a-z_]\w* )", signature.split("->")[0].strip())
        if kind != "generator" and not LEFT_OUT.fullmatch(name) and (name, parameters) != ("unix_timestamp", [""]):
            forms.append(Form(kind, name, [parameter for parameter in parameters if parameter]))
    return forms


class ExpressionGenerator:
    def __init__(self, chance: random.Random, forms: list[Form]) -> None:
        self._chance = chance
        self._forms = forms
        self._known: dict[str, list[str]] = {}
        self._variables: dict[str, str] = {}

    def learn(self, sql: str, type_name: str) -> None:
        """Makes an expression available as an operand, so that later ones nest more deeply."""
        if len(sql) <= LONGEST_OPERAND:
            self._known.setdefault(type_name, []).append(sql)

    def scalar(self) -> str:
        self._variables = {}
        roll = self._chance.random()
        if roll < 0.06:
            target = self._chance.choice(list(LITERALS))
            return f"{self._chance.choice(['CAST', 'TRY_CAST'])}({self._operand('any')} AS {target})"
        if roll < 0.08:
            return f"CASE WHEN {self._operand('boolean')} THEN {self._operand('T')} ELSE {self._operand('T')} END"
        if roll < 0.12:
            operands = "|".join(CLASSES[name] for name in ["numeric", "datetime", "interval"])
            return f"({self._of_type(operands)} {self._chance.choice('+-*/<=')} {self._of_type(operands)})"
        return self._call(self._form("scalar"))

    def aggregate(self) -> str:
        call = self._call(self._form("aggregate"))
        return f"{call} FILTER (WHERE {self._operand('boolean')})" if self._chance.random() < 0.2 else call

    def window(self) -> str:
        form = self._form(self._chance.choice(["aggregate", "window"]))
        partition = self._chance.choice(["", "PARTITION BY g "])
        frame = self._chance.choice(FRAMES) if form.kind == "aggregate" else ""
        return f"{self._call(form)} OVER ({partition}ORDER BY id{frame})"

    def _form(self, kind: str) -> Form:
        return self._chance.choice([form for form in self._forms if form.kind == kind])

    def _call(self, form: Form) -> str:
        self._variables = {}
        arguments: list[str] = []
        for parameter in form.parameters:
            if " = " in parameter and self._chance.random() < 0.4:
                break
            count = self._chance.randint(1, 3) if parameter.endswith("...") else 1
            arguments += [self._argument(form.name, parameter) for _ in range(count)]
        if form.name == "struct":
            arguments = [f"{argument} AS f{index}" for index, argument in enumerate(arguments)]
        if form.name == "[]":
            return f"({arguments[0]})[{arguments[1]}]"
        if form.name == "in":
            return f"({arguments[0]} IN ({', '.join(arguments[1:])}))"
        if INFIX.fullmatch(form.name):
            return "(" + f" {form.name} ".join(arguments) + ")"
        return f"{form.name}({', '.join(arguments)})"

    def _argument(self, function: str, parameter: str) -> str:
        name, pattern = parameter.split(" = ")[0].removesuffix("...").split(" ", 1)
        is_constant = pattern.startswith("const ")
        pattern = pattern.removeprefix("const ")
        if "=>" in pattern:
            names = ["x", "y", "z"][: pattern.split("=>")[0].count(",") + 1]
            head = f"({', '.join(names)})" if len(names) > 1 else names[0]
            return f"{head} -> " + self._chance.choice(LAMBDA_BODIES).format(x=names[0], y=names[-1])
        if function == "sequence" or (GROWING.fullmatch(function) and re.fullmatch(r"(big)?int", pattern)):
            return self._chance.choice(SMALL_NUMBERS + ([] if is_constant else ["small"] * 5))
        if name == "unit" and re.fullmatch("timestamp(add|diff)", function):
            return self._chance.choice(["YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "SECOND", "MILLISECOND"])
        if pattern == "string" and (texts := self._meaningful_texts(function, name)):
            return self._chance.choice(texts)
        # Spark's interpreter, which judges here, takes a NULL limit for 0. Its generated code gives NULL, as we do.
        if (function, name) == ("levenshtein", "limit"):
            return self._chance.choice(SMALL_NUMBERS)
        if is_constant:
            return self._chance.choice(LITERALS[self._choose_type(self._type_pattern(pattern), list(LITERALS))])
        if pattern == "int" and self._chance.random() < 0.5:
            return self._chance.choice([*SMALL_NUMBERS, "small", "small"])
        # Some operands have another type, to exercise the implicit casts.
        return self._operand("any" if self._chance.random() < 0.04 else pattern)

    @staticmethod
    def _meaningful_texts(function: str, parameter: str) -> list[str]:
        if "timezone" in function and parameter in ("source", "target"):
            return MEANINGFUL_TEXTS["zone"]
        if parameter in ("format", "pattern") and re.search("date|time", function):
            return DATE_FORMATS
        if parameter == "format":
            return MEANINGFUL_TEXTS.get(function.removeprefix("try_"), DATE_FORMATS)
        return next((texts for word, texts in MEANINGFUL_TEXTS.items() if word in parameter), [])

    def _type_pattern(self, pattern: str) -> str:
        """A regular expression for the names of the types that a signature's pattern takes."""
        if pattern in CLASSES:
            return CLASSES[pattern]
        return re.sub(r"\b[A-Z]\b", lambda m: self._variables.get(m[0], ".*"), re.escape(pattern.replace(" ", "")))

    def _choose_type(self, expression: str, types: list[str]) -> str:
        return self._chance.choice([name for name in types if re.fullmatch(expression, name)] or types)

    def _operand(self, pattern: str) -> str:
        # Operands that must have a common type mostly get the same.
        variable = pattern if pattern in ("any", "ordered") else next(iter(re.findall(r"\b[A-Z]\b", pattern)), None)
        if variable and (variable not in self._variables or self._chance.random() < 0.2):
            choices = list(LITERALS) if pattern == variable else ["int", "string", "double", ".*"]
            self._variables[variable] = self._chance.choice(choices).replace("(", r"\(").replace(")", r"\)")
        return self._of_type(self._variables.get(pattern) or self._type_pattern(pattern))

    def _of_type(self, expression: str) -> str:
        roll = self._chance.random()
        if roll < 0.4 and any(re.fullmatch(expression, name) for name in self._known):
            return self._chance.choice(self._known[self._choose_type(expression, list(self._known))])
        type_name = self._choose_type(expression, list(LITERALS))
        if roll > 0.98:
            return "NULL"
        return self._chance.choice(LITERALS[type_name]) if roll > 0.85 else column_name(type_name)
