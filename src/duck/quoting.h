#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/data_type.h"
#include "base/value.h"

// The only place where names and values become DuckDB SQL.
namespace mlv::duck {

std::string Identifier(std::string_view name);
std::string StringLiteral(std::string_view text);
/// Returns a list literal, such as "['a', 'b']".
std::string StringList(std::span<const std::string> texts);

/// The DuckDB type that holds a Spark type. TIMESTAMP is TIMESTAMPTZ and TIMESTAMP_NTZ is TIMESTAMP; intervals are
/// their months (INTEGER) or microseconds (BIGINT); the type of NULL is BOOLEAN; encoded types are BLOB.
std::string TypeName(const DataType& type);
/// Returns the names and types of `fields` as CREATE TABLE and STRUCT list them.
std::string ColumnDefinitions(const Schema& fields);

/// Returns a constant expression for `value`, whose DuckDB type is exactly TypeName(type).
std::string Literal(const Value& value, const DataType& type);

}  // namespace mlv::duck
