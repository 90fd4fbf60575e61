#include "delta/properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <utility>

#include "base/calendar.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"

namespace mlv::delta {
namespace {

enum class PropertyKind : uint8_t { kBoolean, kPositive, kCount, kDuration, kSize, kWord };

struct KnownProperty {
  std::string_view name;
  PropertyKind kind;
};

constexpr auto kKnownProperties = std::to_array<KnownProperty>({
    {"delta.appendOnly", PropertyKind::kBoolean},
    {"delta.autoOptimize.autoCompact", PropertyKind::kWord},
    {"delta.checkpoint.writeStatsAsJson", PropertyKind::kBoolean},
    {"delta.checkpoint.writeStatsAsStruct", PropertyKind::kBoolean},
    {"delta.checkpointInterval", PropertyKind::kPositive},
    {"delta.checkpointPolicy", PropertyKind::kWord},
    {"delta.columnMapping.mode", PropertyKind::kWord},
    {"delta.dataSkippingNumIndexedCols", PropertyKind::kCount},
    {"delta.deletedFileRetentionDuration", PropertyKind::kDuration},
    {"delta.enableChangeDataFeed", PropertyKind::kBoolean},
    {"delta.enableDeletionVectors", PropertyKind::kBoolean},
    {"delta.enableExpiredLogCleanup", PropertyKind::kBoolean},
    {"delta.enableIcebergCompatV1", PropertyKind::kBoolean},
    {"delta.enableIcebergCompatV2", PropertyKind::kBoolean},
    {"delta.enableInCommitTimestamps", PropertyKind::kBoolean},
    {"delta.enableRowTracking", PropertyKind::kBoolean},
    {"delta.enableTypeWidening", PropertyKind::kBoolean},
    {"delta.logRetentionDuration", PropertyKind::kDuration},
    {"delta.targetFileSize", PropertyKind::kSize},
    {"parquet.block.row.count.limit", PropertyKind::kPositive},
});

const KnownProperty* FindKnownProperty(std::string_view name) {
  for (const KnownProperty& known : kKnownProperties) {
    if (EqualsIgnoreCase(known.name, name)) return &known;
  }
  return nullptr;
}

constexpr int64_t kMillisPerDay = kMicrosPerDay / kMicrosPerMilli;

constexpr auto kDurationUnits = std::to_array<std::pair<std::string_view, int64_t>>({
    {"millisecond", 1},
    {"second", kMicrosPerSecond / kMicrosPerMilli},
    {"minute", kMicrosPerMinute / kMicrosPerMilli},
    {"hour", kMicrosPerHour / kMicrosPerMilli},
    {"day", kMillisPerDay},
    {"week", 7 * kMillisPerDay},
});

std::optional<int64_t> ParseCount(std::string_view text, int64_t lowest) {
  const auto number = ParseInteger(text);
  return number && *number >= lowest && *number <= std::numeric_limits<int32_t>::max() ? number : std::nullopt;
}

// Parses text such as "interval 1 week" or "2 days 12 hours".
std::optional<int64_t> ParseDurationMillis(std::string_view text) {
  const std::string lower = ToLower(text);
  std::vector<std::string_view> words = Split(lower, ' ');
  std::erase_if(words, [](std::string_view word) { return word.empty() || word == "interval"; });
  if (words.empty() || words.size() % 2 != 0 || words.size() > 2 * kDurationUnits.size()) return std::nullopt;
  int64_t total = 0;
  for (size_t i = 0; i < words.size(); i += 2) {
    std::string_view name = words[i + 1];
    if (name.ends_with('s')) name.remove_suffix(1);
    const auto count = ParseCount(words[i], 0);
    const auto* unit = std::ranges::find_if(kDurationUnits, [&](const auto& entry) { return entry.first == name; });
    if (!count || unit == kDurationUnits.end()) return std::nullopt;
    total += *count * unit->second;
  }
  return total;
}

// Parses text such as "134217728", "128mb" or "1g".
std::optional<int64_t> ParseBytes(std::string_view text) {
  std::string lower = ToLower(text);
  if (lower.ends_with('b')) lower.pop_back();
  const size_t unit = lower.empty() ? std::string_view::npos : std::string_view("kmg").find(lower.back());
  if (unit == std::string_view::npos) return ParseCount(lower, 1);
  lower.pop_back();
  const auto count = ParseCount(lower, 1);
  return count ? std::optional(*count << (10 * (unit + 1))) : std::nullopt;
}

// Returns "" if `value` is valid, and otherwise a description of valid values for the error message.
std::string_view Expectation(PropertyKind kind, const std::string& value) {
  switch (kind) {
    case PropertyKind::kBoolean:
      return value == "true" || value == "false" ? "" : "true or false";
    case PropertyKind::kPositive:
      return ParseCount(value, 1) ? "" : "a whole number above 0";
    case PropertyKind::kCount:
      return ParseCount(value, -1) ? "" : "a whole number, or -1 for all";
    case PropertyKind::kDuration:
      return ParseDurationMillis(value) ? "" : "a duration such as 'interval 7 days'";
    case PropertyKind::kSize:
      return ParseBytes(value) ? "" : "a size such as '128mb'";
    case PropertyKind::kWord:
      break;
  }
  return "";
}

}  // namespace

std::string_view PropertyText(const Properties& properties, const std::string& key) {
  const auto found = properties.find(key);
  return found == properties.end() ? std::string_view() : found->second;
}

bool IsEnabled(const Metadata& metadata, const std::string& key, bool by_default) {
  return ParseBoolean(PropertyText(metadata.properties, key)).value_or(by_default);
}

int64_t CheckpointInterval(const Metadata& metadata) {
  return ParseCount(PropertyText(metadata.properties, "delta.checkpointInterval"), 1).value_or(10);
}

int64_t IndexedColumnCount(const Metadata& metadata) {
  const int64_t count =
      ParseCount(PropertyText(metadata.properties, "delta.dataSkippingNumIndexedCols"), -1).value_or(32);
  return count < 0 ? std::numeric_limits<int64_t>::max() : count;
}

int64_t TombstoneRetention(const Metadata& metadata) {
  return ParseDurationMillis(PropertyText(metadata.properties, "delta.deletedFileRetentionDuration"))
      .value_or(7 * kMillisPerDay);
}

int64_t LogRetention(const Metadata& metadata) {
  return ParseDurationMillis(PropertyText(metadata.properties, "delta.logRetentionDuration"))
      .value_or(30 * kMillisPerDay);
}

int64_t TargetFileBytes(const Metadata& metadata) {
  return ParseBytes(PropertyText(metadata.properties, "delta.targetFileSize")).value_or(int64_t{256} << 20U);
}

std::optional<int64_t> RowGroupRows(const Metadata& metadata) {
  return ParseCount(PropertyText(metadata.properties, "parquet.block.row.count.limit"), 1);
}

Properties CheckConstraints(const Metadata& metadata) {
  constexpr std::string_view kPrefix = "delta.constraints.";
  Properties constraints;
  for (const auto& [key, value] : metadata.properties) {
    if (ToLower(key).starts_with(kPrefix)) constraints[key.substr(kPrefix.size())] = value;
  }
  return constraints;
}

Properties NormalizeProperties(const Properties& properties) {
  Properties normal;
  for (const auto& [key, value] : properties) {
    if (EqualsIgnoreCase(key, "delta.universalFormat.enabledFormats") && !Trim(value).empty()) {
      throw Error({.code = ErrorCode::kDeltaUnsupportedFeature,
                   .message = fmt::format("the property {} asks for UniForm, which is not supported", key),
                   .hint = "LakeViews writes no Iceberg or Hudi metadata. Leave the property out, or UNSET it."});
    }
    const KnownProperty* known = FindKnownProperty(key);
    if (known == nullptr) {
      normal[key] = value;
      continue;
    }
    const std::string lower = ToLower(Trim(value));
    if (const std::string_view expected = Expectation(known->kind, lower); !expected.empty()) {
      throw Error(ErrorCode::kInvalidProperty,
                  fmt::format("the property {} must be {}, not {}", known->name, expected, QuoteString(value)));
    }
    // Of two spellings of a key, the one that a table already stores is the older.
    if (key != known->name || !normal.contains(key)) normal[std::string(known->name)] = lower;
  }
  return normal;
}

}  // namespace mlv::delta
