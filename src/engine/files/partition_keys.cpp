#include "engine/files/partition_keys.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/value_text.h"
#include "duck/quoting.h"

// A first key is 'n' for NULL, 'v' and the value's text, or 'x' and the start of its bytes in hex. Text and binary
// columns have further keys, each 'x' and more of that hex.
namespace mlv::engine {
namespace {

// A folder's name holds 255 bytes, and DuckDB may spell a byte of a key with three.
constexpr size_t kPlainKeyBytes = 80;
constexpr size_t kHexKeyDigits = 240;
constexpr size_t kKeysOfText = 3;

std::string PartitionKeyName(size_t position, size_t part) { return fmt::format("k({}.{})", position, part); }

bool HasSeveralKeys(const DataType& type) { return type.Is(TypeId::kString) || type.Is(TypeId::kBinary); }

std::vector<PartitionKey> KeysOfText(const Field& column, size_t position) {
  const std::string name = duck::Identifier(column.name);
  const bool is_string = column.type.Is(TypeId::kString);
  const std::string bytes = fmt::format("coalesce({}({}), 0)", is_string ? "strlen" : "octet_length", name);
  const size_t plain_bytes = is_string ? kPlainKeyBytes : 0;
  const size_t most_bytes = kKeysOfText * kHexKeyDigits / 2;
  const std::string too_long = duck::StringLiteral(
      fmt::format("a value of the partition column {} is longer than {} bytes", Quote(column.name), most_bytes));
  std::vector<PartitionKey> keys;
  for (size_t part = 0; part < kKeysOfText; ++part) {
    const std::string plain =
        part == 0 ? fmt::format("coalesce('v' || nullif(CAST({} AS VARCHAR), ''), 'n')", name) : "'x'";
    keys.push_back({.name = PartitionKeyName(position, part),
                    .sql = fmt::format("CASE WHEN {0} <= {1} THEN {2} WHEN {0} > {3} THEN error({4}) "
                                       "ELSE 'x' || substr(hex({5}), {6}, {7}) END",
                                       bytes, plain_bytes, plain, most_bytes, too_long, name,
                                       (part * kHexKeyDigits) + 1, kHexKeyDigits)});
  }
  return keys;
}

std::string BytesOfHexKeys(const std::map<std::string, std::string>& keys, size_t position) {
  std::string bytes;
  for (size_t part = 0; part < kKeysOfText; ++part) bytes += DecodeHexKey(keys.at(PartitionKeyName(position, part)));
  return bytes;
}

}  // namespace

std::string DecodeHexKey(const std::string& key) {
  std::string bytes;
  for (size_t at = 1; at < key.size(); at += 2) bytes += static_cast<char>(std::stoi(key.substr(at, 2), nullptr, 16));
  return bytes;
}

std::vector<PartitionKey> PartitionKeys(const Field& column, size_t position) {
  if (HasSeveralKeys(column.type)) return KeysOfText(column, position);
  std::string value = duck::Identifier(column.name);
  if (column.type.Is(TypeId::kDate)) value += " - DATE '1970-01-01'";
  if (column.type.IsTimestamp()) value = fmt::format("epoch_us({})", value);
  return {
      {.name = PartitionKeyName(position, 0), .sql = fmt::format("coalesce('v' || CAST({} AS VARCHAR), 'n')", value)}};
}

Value ParsePartitionKeys(const std::map<std::string, std::string>& keys, const Field& column, size_t position) {
  const std::string& key = keys.at(PartitionKeyName(position, 0));
  if (key == "n") return {};
  if (key.starts_with('x')) return Value(BytesOfHexKeys(keys, position));
  // DuckDB shows the sign of a NaN.
  const std::string text = column.type.IsFloating() && key == "v-nan" ? "nan" : key.substr(1);
  if (auto value = ParseValue(text, column.type.IsDatetime() ? DataType(TypeId::kLong) : column.type)) {
    return *std::move(value);
  }
  ThrowInternal(fmt::format("cannot read the partition key {}", QuoteString(key)));
}

}  // namespace mlv::engine
