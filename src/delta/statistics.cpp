#include "delta/statistics.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>

#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/columns.h"
#include "delta/json_writer.h"

namespace mlv::delta {
namespace {

enum class Bound : uint8_t { kLowest, kHighest };

constexpr size_t kStringPrefixBytes = 32;
constexpr std::string_view kLastCharacter = "\U0010FFFF";
// The days of 0001-01-01 and 9999-12-31. Readers disagree on how other years are spelled.
constexpr int64_t kFirstPortableDay = -719162;
constexpr int64_t kLastPortableDay = 2932896;
// delta-rs passes a decimal's bounds through a double.
constexpr int kDigitsOfDouble = 15;

bool IsPortableDay(int64_t day) { return day >= kFirstPortableDay && day <= kLastPortableDay; }

std::string FormatStringBound(std::string_view text, Bound bound) {
  size_t end = std::min(text.size(), kStringPrefixBytes);
  while (end < text.size() && IsUtf8Continuation(text[end])) ++end;
  if (end == text.size() || bound == Bound::kLowest) return JsonText(text.substr(0, end));
  if (text.substr(end).starts_with(kLastCharacter)) return JsonText(text);
  return JsonText(std::string(text.substr(0, end)).append(kLastCharacter));
}

// Spark's older parser misreads more than three digits of fraction, so the bounds move outwards to a millisecond.
std::string FormatTimestampBound(int64_t micros, const DataType& type, Bound bound) {
  if (!IsPortableDay(FloorDivide(micros, kMicrosPerDay))) return "";
  if (bound == Bound::kHighest && IsPortableDay(FloorDivide(micros + kMicrosPerMilli - 1, kMicrosPerDay))) {
    micros += kMicrosPerMilli - 1;
  }
  return JsonText(FormatLogTimestamp(micros, 'T', 3) + (type.Is(TypeId::kTimestamp) ? "Z" : ""));
}

// Returns the bound as JSON, or "" if it has no portable form.
std::string FormatBound(const Value& value, const DataType& type, Bound bound) {
  if (value.is_null()) return "";
  if (type.IsIntegral()) return std::to_string(value.integer());
  if (type.Is(TypeId::kDecimal)) return FormatDecimal(value.unscaled(), type.scale());
  if (type.IsFloating()) return std::isfinite(value.floating()) ? FormatDouble(value.floating()) : "";
  if (type.Is(TypeId::kString)) return FormatStringBound(value.text(), bound);
  if (type.Is(TypeId::kDate)) return IsPortableDay(value.integer()) ? JsonText(FormatDate(value.integer())) : "";
  return type.IsTimestamp() ? FormatTimestampBound(value.integer(), type, bound) : "";
}

// Floating-point bounds are never used: some writers leave NaN out of them, and a widened FLOAT outgrows them.
Value ReadBound(simdjson::ondemand::value json, const DataType& type, Bound bound) {
  if (type.IsIntegral() || (type.Is(TypeId::kDecimal) && type.precision() <= kDigitsOfDouble)) {
    return ParseValue(Trim(json.raw_json_token()), type).value_or(Value());
  }
  std::string_view text;
  if (!(type.Is(TypeId::kString) || type.IsDatetime()) || json.get(text) != simdjson::SUCCESS) return {};
  // The highest string may be cut short, and no byte of UTF-8 is as high as 0xFF.
  if (type.Is(TypeId::kString)) return Value(std::string(text) + (bound == Bound::kHighest ? "\xFF" : ""));
  Value value = ParseValue(text, type).value_or(Value());
  if (value.is_null() || !type.IsTimestamp()) return value;
  // Timestamps are cut to milliseconds.
  return Value(value.integer() + (bound == Bound::kHighest ? kMicrosPerMilli : 1 - kMicrosPerMilli));
}

void ReadSection(std::string_view section, simdjson::ondemand::object object, const Schema& columns,
                 FileStatistics& statistics) {
  for (auto member : object) {
    const auto column = std::ranges::find(columns, member.unescaped_key().value(), &Field::name);
    if (column == columns.end() || column->type.IsNested()) continue;
    ColumnStatistics& known = statistics.columns[static_cast<size_t>(column - columns.begin())];
    const simdjson::ondemand::value json = member.value();
    if (section == "minValues") {
      known.lowest = ReadBound(json, column->type, Bound::kLowest);
    } else if (section == "maxValues") {
      known.highest = ReadBound(json, column->type, Bound::kHighest);
    } else {
      known.null_count = ParseInteger(simdjson::ondemand::value(json).raw_json_token());
    }
  }
}

}  // namespace

std::string FormatStatistics(const FileStatistics& statistics, const Schema& columns) {
  JsonObject lowest;
  JsonObject highest;
  JsonObject null_counts;
  for (size_t i = 0; i < statistics.columns.size(); ++i) {
    const ColumnStatistics& known = statistics.columns[i];
    const std::string low = FormatBound(known.lowest, columns[i].type, Bound::kLowest);
    const std::string high = FormatBound(known.highest, columns[i].type, Bound::kHighest);
    if (!low.empty() && !high.empty()) {
      lowest.Raw(columns[i].name, low);
      highest.Raw(columns[i].name, high);
    }
    null_counts.Number(columns[i].name, known.null_count);
  }
  return JsonObject()
      .Number("numRecords", statistics.row_count)
      .Object("minValues", lowest)
      .Object("maxValues", highest)
      .Object("nullCount", null_counts)
      .ToString();
}

FileStatistics ReadStatistics(const AddFile& file, const Schema& columns) {
  FileStatistics none{.columns = std::vector<ColumnStatistics>(columns.size())};
  if (file.stats.empty()) return none;
  FileStatistics statistics = none;
  try {
    thread_local simdjson::ondemand::parser parser;
    const simdjson::padded_string text(file.stats);
    simdjson::ondemand::document document = parser.iterate(text);
    for (auto member : document.get_object()) {
      const std::string_view key = member.unescaped_key();
      simdjson::ondemand::object section;
      if (key == "numRecords") {
        statistics.row_count = member.value().get_int64().value();
        if (columns.empty()) break;
      } else if ((key == "minValues" || key == "maxValues" || key == "nullCount") &&
                 member.value().get(section) == simdjson::SUCCESS) {
        ReadSection(key, section, columns, statistics);
      }
    }
  } catch (const simdjson::simdjson_error&) {
    return none;
  }
  return statistics;
}

std::string LoosenStatistics(const std::string& stats, int64_t stored_rows) {
  const JsonObject bare = JsonObject().Number("numRecords", stored_rows).Boolean("tightBounds", false);
  JsonObject loosened = bare;
  try {
    simdjson::ondemand::parser parser;
    const simdjson::padded_string text(stats);
    simdjson::ondemand::document document = parser.iterate(text);
    for (auto member : document.get_object()) {
      const std::string key(member.unescaped_key().value());
      if (key != "numRecords" && key != "tightBounds") loosened.Raw(key, member.value().raw_json().value());
    }
  } catch (const simdjson::simdjson_error&) {
    return bare.ToString();
  }
  return loosened.ToString();
}

std::optional<int64_t> CountLiveRows(const AddFile& file) {
  const auto rows = ReadStatistics(file, {}).row_count;
  if (!rows) return std::nullopt;
  return *rows - (file.deletion_vector ? file.deletion_vector->cardinality : 0);
}

int64_t EstimateRows(std::span<const AddFile> files) {
  constexpr int64_t kTypicalRowBytes = 50;
  int64_t rows = 0;
  for (const AddFile& file : files) rows += CountLiveRows(file).value_or(1 + (file.size / kTypicalRowBytes));
  return rows;
}

}  // namespace mlv::delta
