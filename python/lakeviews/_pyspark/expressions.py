"""The expressions of a Spark Connect plan as Spark SQL."""

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

from pyspark.sql.connect.types import proto_schema_to_pyspark_data_type
from pyspark.sql.types import _parse_datatype_json_value

from .._errors import LakeError
from .._functions import Function
from .frames import OUTER_ROW, Column, Frame, Item, find_column, items_of
from .text import (
    NAME,
    STAR,
    names_in,
    quote,
    quote_path,
    refuse,
    replace_fields,
    replace_names,
    split_name,
    split_subqueries,
    value_sql,
)
from .types import type_sql

# A protobuf message of Spark Connect. Its generated classes are not type-checked.
Message = Any

OPERATORS = {"+", "-", "*", "/", "%", "&", "|", "^", "=", "==", "!=", "<", "<=", ">", ">=", "<=>", "and", "or"}
FORMS = {
    "not": "(NOT {})",
    "!": "(NOT {})",
    "~": "(~{})",
    "negative": "(- {})",
    "isnull": "({} IS NULL)",
    "isnotnull": "({} IS NOT NULL)",
}
# PySpark makes up a seed of 63 bits where the code gives none.
LARGEST_WRITTEN_SEED = 2**32
EPOCH = datetime(1970, 1, 1)


def literal_sql(literal: Message) -> str:
    kind = literal.WhichOneof("literal_type")
    value = getattr(literal, kind)
    match kind:
        case "null":
            return "NULL" if value.HasField("null") else f"CAST(NULL AS {proto_type_sql(value)})"
        case "binary" | "boolean" | "integer" | "double" | "string":
            return value_sql(value)
        case "byte" | "short" | "long" | "float":
            return f"({value}{ {'byte': 'Y', 'short': 'S', 'long': 'L', 'float': 'F'}[kind] })"
        case "decimal":
            return value_sql(Decimal(value.value))
        case "date":
            return value_sql(date(1970, 1, 1) + timedelta(value))
        case "timestamp" | "timestamp_ntz":
            moment = EPOCH + timedelta(microseconds=value)
            return value_sql(moment.replace(tzinfo=timezone.utc) if kind == "timestamp" else moment)
        case "day_time_interval":
            return value_sql(timedelta(microseconds=value))
        case "array":
            return f"array({', '.join(map(literal_sql, value.elements))})"
    refuse(f"a literal of the kind {kind}")


def proto_type_sql(kind: Message) -> str:
    if kind.HasField("unparsed"):
        return str(kind.unparsed.data_type_string)
    return type_sql(proto_schema_to_pyspark_data_type(kind))


def function_of(call: Message, name: str) -> Function:
    if not call.HasField("python_udf"):
        refuse("a function in Java or Scala")
    udf = call.python_udf
    result = proto_schema_to_pyspark_data_type(udf.output_type).json()
    return Function(name, result, udf.eval_type, udf.python_ver, base64.b64encode(udf.command).decode())


@dataclass
class Writer:
    """Translates expressions over `columns` to SQL, and records the columns, UDFs and subqueries that they use."""

    columns: list[Column]
    # The UDFs that the whole query calls, by name. All its writers share this dictionary.
    functions: dict[str, Function]
    find_frame: Callable[[int], Frame]
    # Adds to a query the definitions of the temporary views that it reads, and also returns their frames.
    with_views: Callable[[str], tuple[str, list[Frame]]]
    is_ansi: bool
    # In a join's condition: the plan id of each side, by its alias.
    sides: dict[str, int] = field(default_factory=dict)
    used: list[Column] = field(default_factory=list)
    subqueries: list[Frame] = field(default_factory=list)
    _lambda_names: dict[str, str] = field(default_factory=dict)

    def write(self, expression: Message) -> str:
        kind = expression.WhichOneof("expr_type")
        method = getattr(self, f"_{kind}", None) or refuse(f"an expression of the kind {kind}")
        return str(method(getattr(expression, kind)))

    def items(self, expression: Message) -> list[Item]:
        """Translates an expression of a select list. A star or a regular expression may give several items."""
        match expression.WhichOneof("expr_type"):
            case "unresolved_star":
                return self._expand(expression.unresolved_star)
            case "unresolved_regex":
                pattern = expression.unresolved_regex.col_name.strip("`")
                return [item for item in self._all() if item.column and re.fullmatch(pattern, item.column.name, re.I)]
            case "unresolved_attribute":
                parts = split_name(expression.unresolved_attribute.unparsed_identifier)
                found = self.find(expression.unresolved_attribute)
                # A column takes the letter case in which it was selected.
                kept = found[0] if found and not found[1] else Column("")
                return [Item(self.write(expression), Column(parts[-1], "", kept.qualifier, kept.owners))]
            case "expression_string":
                return self._items_of_text(expression.expression_string.expression.strip())
            case "alias" if len(expression.alias.name) > 1:
                names = ", ".join(map(quote, expression.alias.name))
                return [Item(f"{self.write(expression)} AS ({names})", None)]
        name = self._name_of(expression)
        return [Item(self.write(expression), None if name is None else Column(name))]

    def select_list(self, expressions: Iterable[Message]) -> list[Item]:
        return [item for expression in expressions for item in self.items(expression)]

    def find(self, attribute: Message) -> tuple[Column, list[str]] | None:
        parts = split_name(attribute.unparsed_identifier)
        if not attribute.HasField("plan_id"):
            return find_column(self.columns, parts, None)
        # When one side was made from the other, a column of a side itself means that side.
        sides = [side for side, plan_id in self.sides.items() if plan_id == attribute.plan_id]
        columns = [column for column in self.columns if not sides or column.side in sides]
        return find_column(columns, parts, attribute.plan_id)

    def order(self, order: Message) -> str:
        direction = "DESC" if order.direction == order.SORT_DIRECTION_DESCENDING else "ASC"
        nulls = "LAST" if order.null_ordering == order.SORT_NULLS_LAST else "FIRST"
        return f"{self.write(order.child)} {direction} NULLS {nulls}"

    def _items_of_text(self, text: str) -> list[Item]:
        if text == "*":
            return self._all()
        if re.fullmatch(rf"{NAME}(\.{NAME})*", text) and (found := find_column(self.columns, split_name(text), None)):
            kept = Column("") if found[1] else found[0]
            return [Item(self._use(found, []), Column(split_name(text)[-1], "", kept.qualifier, kept.owners))]
        return [Item(self._rewrite(text), None)]

    def _all(self) -> list[Item]:
        return items_of(column for column in self.columns if column.is_visible)

    def _expand(self, star: Message) -> list[Item]:
        if star.HasField("plan_id"):
            return shown(self._columns_of(star.plan_id))
        return self._all_within(split_name(star.unparsed_target)[:-1])

    def _columns_of(self, plan_id: int) -> list[Column]:
        """Returns the columns of `df["*"]` in that DataFrame's order, from which a join by names departs."""
        owned = [column for column in self.columns if plan_id in column.owners and not column.distance]
        names = [column.name.lower() for column in self.find_frame(plan_id).columns] if owned else []
        if len(set(names)) < len(names):
            return [column for column in owned if column.is_visible]
        return [found[0] for name in names if (found := find_column(owned, [name], plan_id))]

    def _all_within(self, qualifier: list[str]) -> list[Item]:
        if not qualifier:
            return self._all()
        within = [column for column in self.columns if column.is_within(qualifier) and not column.distance]
        # Spark puts the keys of a join by names first, even those that the join hides.
        items = shown(sorted(within, key=lambda column: not column.is_hidden))
        return items or [Item(f"{self._use(find_column(self.columns, qualifier, None), qualifier)}.*", None)]

    def _name_of(self, expression: Message) -> str | None:
        """Returns the expression's column name, or None if only the binder can tell."""
        match expression.WhichOneof("expr_type"):
            case "alias":
                return str(expression.alias.name[0])
            case "unresolved_attribute":
                return split_name(expression.unresolved_attribute.unparsed_identifier)[-1]
            case "cast" if expression.cast.expr.WhichOneof("expr_type") in ("alias", "unresolved_attribute", "cast"):
                return self._name_of(expression.cast.expr)
            case "common_inline_user_defined_function":
                call = expression.common_inline_user_defined_function
                return f"{call.function_name}({', '.join(self._name_of(a) or self.write(a) for a in call.arguments)})"
        return None

    def _use(self, found: tuple[Column, list[str]] | None, parts: list[str]) -> str:
        """Returns SQL for a resolved column. An unknown name passes through, for the binder to report with
        suggestions."""
        if found is None:
            return quote_path(parts)
        self.used.append(found[0])
        return ".".join([found[0].sql, *map(quote, found[1])])

    def _arguments(self, arguments: list[Message]) -> list[str]:
        texts = []
        for argument in arguments:
            is_star = argument.HasField("unresolved_star")
            texts += [item.sql for item in self.items(argument)] if is_star else [self.write(argument)]
        return texts

    def _literal(self, literal: Message) -> str:
        return literal_sql(literal)

    def _alias(self, alias: Message) -> str:
        return self.write(alias.expr)

    def _sort_order(self, order: Message) -> str:
        return self.write(order.child)

    def _unresolved_attribute(self, attribute: Message) -> str:
        parts, found = split_name(attribute.unparsed_identifier), self.find(attribute)
        if found is None and attribute.HasField("plan_id"):
            raise LakeError(
                "UNRESOLVED_COLUMN",
                f"{quote_path(parts)} is a column of a DataFrame, but no longer of the one that it is used on",
                "For the column that has this name now, write col(name).",
            )
        return self._use(found, parts)

    def _expression_string(self, text: Message) -> str:
        return f"({self._rewrite(text.expression)})"

    def _rewrite(self, text: str) -> str:
        """Translates SQL text, whose names and stars mean the DataFrame's columns and not those of its step."""
        # Any bare name in the text may be the variable of a lambda.
        variables = names_in(text, called=False) if "->" in text else []
        pieces = split_subqueries(text)
        for position, piece in enumerate(pieces):
            if position % 2:
                pieces[position] = self._rewrite_subquery(piece)
            else:
                pieces[position] = STAR.sub(self._rewrite_star, piece)
                pieces[position] = replace_names(pieces[position], lambda parts: self._rewrite_name(parts, variables))
        sql = replace_fields("".join(pieces), self._keep_field_name)
        return sql + "\n" * ("--" in sql)

    def _rewrite_name(self, parts: list[str], variables: list[str]) -> str | None:
        # A bare word may as well be a keyword, or a new name.
        if len(parts) == 1 and sum(c.is_called(parts[0]) for c in self.columns if not c.distance) > 1:
            return None
        if (found := find_column(self.columns, parts, None)) is None:
            return None
        sql = self._use(found, parts)
        if len(found[1]) + 1 < len(parts):
            return self._use_outer(found) if found[0].stored.lower() in variables else sql
        return sql if found[0].distance else None

    def _use_outer(self, found: tuple[Column, list[str]]) -> str:
        return f"{OUTER_ROW}." * (not found[0].side) + self._use(found, [])

    def _rewrite_subquery(self, query: str) -> str:
        """A subquery's own tables hide the DataFrame's, so only names with another qualifier are translated."""
        own = {name.rpartition(".")[2] for name in names_in(query, called=False)}

        def outer(parts: list[str]) -> str | None:
            found = find_column(self.columns, parts, None) if len(parts) > 1 else None
            qualifier = parts[: len(parts) - len(found[1]) - 1] if found else []
            return self._use_outer(found) if found and qualifier and qualifier[-1].lower() not in own else None

        sql, views = self.with_views(replace_names(query, outer))
        self.subqueries += views
        return sql

    def _rewrite_star(self, star: re.Match[str]) -> str:
        if star["before"] is None:
            return star[0]
        items = self._all_within(split_name(star["qualifier"] + "*")[:-1])
        for name in re.findall(rf"{NAME}(?:\.{NAME})*", star["excepted"] or ""):
            found = find_column([item.column for item in items if item.column], split_name(name), None)
            if not found or found[1]:
                if not all(column.is_visible for column in self.columns):
                    refuse(f"EXCEPT ({name}) on this DataFrame", 'Call select("*") first.')
                return star[0]
            items = [item for item in items if item.column != found[0]]
        return star["before"] + ", ".join(item.sql for item in items)

    def _keep_field_name(self, sql: str) -> str:
        name = next((c.name for c in self.columns if c.sql == sql and c.stored != c.name), None)
        return with_field_name(sql, name) if name else sql

    def _cast(self, cast: Message) -> str:
        kind = cast.type_str or proto_type_sql(cast.type)
        return f"{'TRY_' * (cast.eval_mode == cast.EVAL_MODE_TRY)}CAST({self.write(cast.expr)} AS {kind})"

    def _unresolved_extract_value(self, access: Message) -> str:
        return f"({self.write(access.child)})[{self.write(access.extraction)}]"

    def _lambda_function(self, function: Message) -> str:
        names = [self._unresolved_named_lambda_variable(parameter) for parameter in function.arguments]
        return f"{names[0] if len(names) == 1 else '(' + ', '.join(names) + ')'} -> {self.write(function.function)}"

    def _unresolved_named_lambda_variable(self, variable: Message) -> str:
        # Lambda variables are renumbered, since PySpark's process-wide counter would give the same code different SQL.
        return self._lambda_names.setdefault(variable.name_parts[0], f"_x{len(self._lambda_names)}")

    def _window(self, window: Message) -> str:
        parts = []
        if window.partition_spec:
            parts.append("PARTITION BY " + ", ".join(self._arguments(window.partition_spec)))
        if window.order_spec:
            parts.append("ORDER BY " + ", ".join(map(self.order, window.order_spec)))
        if window.HasField("frame_spec"):
            frame = window.frame_spec
            unit = "ROWS" if frame.frame_type == frame.FRAME_TYPE_ROW else "RANGE"
            parts.append(
                f"{unit} BETWEEN {bound_sql(frame.lower, 'PRECEDING')} AND {bound_sql(frame.upper, 'FOLLOWING')}"
            )
        function = window.window_function
        call = self._rewrite(function.expression_string.expression) or self.write(function)
        return f"{call} OVER ({' '.join(parts)})"

    def _subquery_expression(self, subquery: Message) -> str:
        self.subqueries.append(frame := self.find_frame(subquery.plan_id))
        select = f"(SELECT {', '.join(column.sql for column in frame.columns)} FROM {frame.step})"
        if subquery.subquery_type == subquery.SUBQUERY_TYPE_IN:
            return f"(({', '.join(self._arguments(subquery.in_subquery_values))}) IN {select})"
        return f"EXISTS {select}" if subquery.subquery_type == subquery.SUBQUERY_TYPE_EXISTS else select

    def _common_inline_user_defined_function(self, call: Message) -> str:
        name = f"udf{len(self.functions) + 1}_" + re.sub(r"\W", "", call.function_name.lower(), flags=re.ASCII)
        function = function_of(call, name)
        function = next((known for known in self.functions.values() if known.code == function.code), function)
        self.functions[function.name] = function
        return f"{function.name}({', '.join(self._arguments(call.arguments))})"

    def _call_function(self, call: Message) -> str:
        return f"{quote(call.function_name)}({', '.join(self._arguments(call.arguments))})"

    def _fields(self, function: str, arguments: list[Message]) -> Iterator[str]:
        for argument in arguments:
            # A cast or a UDF gives its name to a column, but not to a field.
            is_named = argument.WhichOneof("expr_type") not in ("cast", "common_inline_user_defined_function")
            for item in self.items(argument):
                if not item.column or not is_named:
                    yield item.sql
                elif function == "struct":
                    yield f"{item.sql} AS {quote(item.column.name)}"
                else:
                    yield with_field_name(item.sql, item.column.name)

    def _unresolved_function(self, call: Message) -> str:
        name, arguments = call.function_name.lower(), list(call.arguments)
        if name in ("struct", "arrays_zip"):
            return f"{name}({', '.join(self._fields(name, arguments))})"
        if name == "count" and not call.is_distinct and arguments[0].HasField("unresolved_star"):
            return "count(1)"
        if (
            name in ("rand", "randn", "uuid", "shuffle")
            and arguments[-1:]
            and arguments[-1].literal.long > LARGEST_WRITTEN_SEED
        ):
            arguments.pop()
        texts = self._arguments(arguments)
        if name == "from_json" and arguments[1].literal.string.startswith("{"):
            texts[1] = value_sql(type_sql(_parse_datatype_json_value(json.loads(arguments[1].literal.string))))
        if name in ("timestampadd", "timestampdiff") and arguments[0].literal.string.isalpha():
            texts[0] = arguments[0].literal.string
        if name == "in" and len(texts) == 1:
            return "false" if self.is_ansi else f"IF({texts[0]} IS NULL, NULL, false)"
        return special_call_sql(name, texts) or f"{name}({'DISTINCT ' * call.is_distinct}{', '.join(texts)})"


def shown(columns: list[Column]) -> list[Item]:
    return items_of(replace(column, is_hidden=False) for column in columns)


def with_field_name(sql: str, name: str) -> str:
    """Returns the same value as an expression after which `struct` and `arrays_zip` call their field `name`."""
    return sql if sql == quote(name) else f"named_struct({value_sql(name)}, {sql}).{quote(name)}"


def special_call_sql(name: str, operands: list[str]) -> str | None:
    if name in OPERATORS and len(operands) == 2:
        return f"({operands[0]} {name} {operands[1]})"
    if name in FORMS:
        return FORMS[name].format(*operands)
    if name == "in":
        return f"({operands[0]} IN ({', '.join(operands[1:])}))"
    if name == "when":
        branches = "".join(
            f" WHEN {test} THEN {value}" for test, value in zip(operands[::2], operands[1::2], strict=False)
        )
        return f"CASE{branches}{f' ELSE {operands[-1]}' * (len(operands) % 2)} END"
    if name == "nth_value" and len(operands) == 3:
        return f"nth_value({operands[0]}, {operands[1]}){' IGNORE NULLS' * (operands[2] == 'true')}"
    return f"date_part({', '.join(operands)})" if name == "extract" else None


def bound_sql(bound: Message, unbounded_side: str) -> str:
    if not bound.HasField("value"):
        return f"UNBOUNDED {unbounded_side}" if bound.unbounded else "CURRENT ROW"
    offset = bound.value.literal.integer or bound.value.literal.long
    return f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}"
