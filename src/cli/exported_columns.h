#pragma once

#include <fmt/format.h>

#include "base/data_type.h"

// Parquet and Arrow are stricter about a result's columns than SQL is.
namespace mlv::cli {

inline bool IsWrittenAsText(const DataType& type) {
  return type.Contains(TypeId::kYearMonthInterval) || type.Contains(TypeId::kDayTimeInterval) ||
         type.Contains(TypeId::kCalendarInterval) || type.Contains(TypeId::kVariant);
}

/// Returns a result's columns with unique names, and with intervals and variants as strings.
inline Schema ExportedColumns(const Schema& result) {
  Schema columns;
  for (const Field& field : result) {
    std::string name = field.name;
    for (int count = 1; name.empty() || FindField(columns, name); ++count)
      name = fmt::format("{}_{}", field.name, count);
    columns.push_back({.name = std::move(name), .type = IsWrittenAsText(field.type) ? TypeId::kString : field.type});
  }
  return columns;
}

}  // namespace mlv::cli
