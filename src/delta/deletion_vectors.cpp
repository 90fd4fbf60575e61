#include "delta/deletion_vectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "base/error_code.h"
#include "base/uuid.h"
#include "delta/parquet_sql.h"
#include "delta/paths.h"
#include "delta/statistics.h"
#include "duck/database.h"

namespace mlv::delta {
namespace {

constexpr std::string_view kZ85Digits =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
constexpr size_t kZ85UuidLength = 20;
constexpr char kVectorFileVersion = 1;
// 1681511377, little-endian: a portable 64-bit Roaring bitmap follows.
constexpr std::string_view kBitmapMagic = "\xD1\xD3\x39\x64";

[[noreturn]] void ThrowBadVector(std::string_view origin, std::string_view fault) {
  throw Error(ErrorCode::kInvalidFile, fmt::format("the deletion vector in {} {}", origin, fault));
}

std::string BigEndian(size_t number) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(number >> shift);
  return bytes;
}

std::string DecodeZ85(std::string_view text, std::string_view origin) {
  if (text.size() % 5 != 0 || text.find_first_not_of(kZ85Digits) != std::string_view::npos) {
    ThrowBadVector(origin, "is not valid Z85");
  }
  std::string bytes;
  for (size_t start = 0; start < text.size(); start += 5) {
    // Rust's Z85 library does not pad the bytes: its last word starts with a # for each one that is missing.
    const std::string_view digits = text.substr(start, 5);
    const size_t missing = start + 5 == text.size() ? std::min<size_t>(digits.find_first_not_of('#'), 3) : 0;
    size_t word = 0;
    for (const char digit : digits.substr(missing)) word = (word * kZ85Digits.size()) + kZ85Digits.find(digit);
    if (word >> (8 * (4 - missing)) != 0) ThrowBadVector(origin, "is not valid Z85");
    bytes += BigEndian(word).substr(missing);
  }
  return bytes;
}

uint32_t ReadBigEndian(std::string_view bytes) {
  uint32_t number = 0;
  for (const char byte : bytes.substr(0, 4)) number = (number << 8U) | static_cast<unsigned char>(byte);
  return number;
}

std::string EncodeZ85(std::string bytes) {
  bytes.resize((bytes.size() + 3) / 4 * 4);
  std::string text(bytes.size() / 4 * 5, ' ');
  for (size_t word = 0; word < bytes.size() / 4; ++word) {
    size_t rest = ReadBigEndian(std::string_view(bytes).substr(word * 4));
    for (size_t digit = 5; digit-- > 0; rest /= kZ85Digits.size()) {
      text[(word * 5) + digit] = kZ85Digits[rest % kZ85Digits.size()];
    }
  }
  return text;
}

std::string NewUuidInZ85() {
  std::string digits = NewUuid();
  std::erase(digits, '-');
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  return EncodeZ85(std::move(bytes));
}

uint32_t Crc32(std::string_view bytes) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t i = 0; i < table.size(); ++i) {
      table[i] = i;
      for (int bit = 0; bit < 8; ++bit) table[i] = (table[i] >> 1U) ^ ((table[i] & 1U) * 0xEDB88320U);
    }
    return table;
  }();
  uint32_t crc = ~0U;
  for (const char byte : bytes) crc = kTable[(crc ^ static_cast<unsigned char>(byte)) & 0xFFU] ^ (crc >> 8U);
  return ~crc;
}

std::string LogOrigin(const storage::Place& table) { return "the log of " + table.path(); }

std::string VectorBytes(const RowSet& deleted) { return std::string(kBitmapMagic) + deleted.Serialize(); }

// A vector is stored as its size, its bytes and their checksum.
std::string ReadStoredVector(const storage::Place& file, const DeletionVector& vector) {
  const auto size = static_cast<size_t>(vector.size_in_bytes);
  const auto content = file.store().ReadRange(file.path(), vector.offset.value_or(1), vector.size_in_bytes + 8);
  if (!content) ThrowBadVector(file.path(), "is missing");
  if (content->size() != size + 8 || ReadBigEndian(*content) != size) ThrowBadVector(file.path(), "has the wrong size");
  std::string bytes = content->substr(4, size);
  if (Crc32(bytes) != ReadBigEndian(content->substr(4 + size))) ThrowBadVector(file.path(), "fails its checksum");
  return bytes;
}

}  // namespace

RowSet ReadDeletedRows(const storage::Place& table, const AddFile& file) {
  if (!file.deletion_vector) return {};
  const DeletionVector& vector = *file.deletion_vector;
  std::string origin = LogOrigin(table);
  if (!std::in_range<uint32_t>(vector.size_in_bytes) || vector.offset.value_or(0) < 0) {
    ThrowBadVector(origin, "has the wrong size");
  }
  std::string bytes;
  if (const auto path = VectorPath(table, vector)) {
    const storage::Place place = ResolvePath(table, *path);
    origin = place.path();
    bytes = ReadStoredVector(place, vector);
  } else {
    bytes = DecodeZ85(vector.path_or_inline, origin);
  }
  if (!bytes.starts_with(kBitmapMagic)) ThrowBadVector(origin, "has an unknown format");
  auto rows = RowSet::Deserialize(std::string_view(bytes).substr(kBitmapMagic.size()));
  if (!rows || rows->size() != vector.cardinality) ThrowBadVector(origin, "is damaged");
  return *std::move(rows);
}

std::string FormatRowSet(const RowSet& rows) { return EncodeZ85(VectorBytes(rows)); }

std::optional<RowSet> ParseRowSet(std::string_view text) try {
  const std::string bytes = DecodeZ85(text, "a tag");
  return bytes.starts_with(kBitmapMagic) ? RowSet::Deserialize(std::string_view(bytes).substr(kBitmapMagic.size()))
                                         : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

std::optional<std::string> VectorPath(const storage::Place& table, const std::optional<DeletionVector>& vector) {
  if (!vector || vector->storage_type == "i") return std::nullopt;
  if (vector->storage_type == "p") return vector->path_or_inline;
  // For the storage type "u", the text is an optional folder and then a UUID in Z85.
  const std::string_view text = vector->path_or_inline;
  if (vector->storage_type != "u" || text.size() < kZ85UuidLength) {
    ThrowBadVector(LogOrigin(table), "has an unknown kind of path");
  }
  const std::string_view folder = text.substr(0, text.size() - kZ85UuidLength);
  const std::string uuid = FormatUuid(DecodeZ85(text.substr(folder.size()), LogOrigin(table)));
  return EncodePath(fmt::format("{}{}deletion_vector_{}.bin", folder, folder.empty() ? "" : "/", uuid));
}

bool IsStored(const storage::Place& table, const AddFile& file) {
  const auto vector_path = VectorPath(table, file.deletion_vector);
  return ResolvePath(table, file.path).Exists() && (!vector_path || ResolvePath(table, *vector_path).Exists());
}

WrittenVectors WriteDeletionVectors(const storage::Place& table, std::span<const RowSet> deleted) {
  DeletionVector vector{.storage_type = "u", .path_or_inline = NewUuidInZ85()};
  WrittenVectors written{.file = ResolvePath(table, VectorPath(table, vector).value())};
  std::string content(1, kVectorFileVersion);
  for (const RowSet& rows : deleted) {
    const std::string bytes = VectorBytes(rows);
    vector.offset = std::ssize(content);
    vector.size_in_bytes = std::ssize(bytes);
    vector.cardinality = rows.size();
    written.vectors.push_back(vector);
    content += BigEndian(bytes.size()) + bytes + BigEndian(Crc32(bytes));
  }
  written.file.PutNew(content);
  return written;
}

int64_t CountStoredRows(const Log& log, const AddFile& file) {
  if (const auto count = ReadStatistics(file, {}).row_count) return *count;
  const std::string scan = ReadParquetSql(std::array{PathForQuery(log.location(), file, log.database())}, {});
  return duck::Connection(log.database()).Query("SELECT count(*) FROM " + scan).at(0).at(0).integer();
}

AddFile WithDeletionVector(const Log& log, AddFile file, DeletionVector vector) {
  file.stats = LoosenStatistics(file.stats, CountStoredRows(log, file));
  file.deletion_vector = std::move(vector);
  file.data_change = true;
  return file;
}

AddFile WithOnlyRows(const Log& log, const AddFile& file, const RowSet& rows) {
  const RowSet hidden = RowSet::All(CountStoredRows(log, file)) - rows;
  const std::string bytes = VectorBytes(hidden);
  return WithDeletionVector(log, file,
                            {.storage_type = "i",
                             .path_or_inline = EncodeZ85(bytes),
                             .size_in_bytes = std::ssize(bytes),
                             .cardinality = hidden.size()});
}

}  // namespace mlv::delta
