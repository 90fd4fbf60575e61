#include "engine/embedded/variant_files.h"

#include <atomic>
#include <cstring>

#include "base/parallel.h"
#include "delta/paths.h"
#include "storage/remote/gateway.h"

namespace mlv::engine {
namespace {

using std::string_view_literals::operator""sv;

struct FileFooter {
  int64_t offset = 0;
  std::string bytes;
};

/// Reads a file's Parquet footer. The result is empty if the file is missing or truncated, which DuckDB then reports.
FileFooter ReadFileFooter(const storage::Place& file, int64_t size) {
  constexpr int64_t kEndBytes = 8;
  const std::optional<std::string> end =
      size > kEndBytes ? file.store().ReadRange(file.path(), size - kEndBytes, kEndBytes) : std::nullopt;
  if (!end || std::ssize(*end) != kEndBytes) return {};
  uint32_t length = 0;
  std::memcpy(&length, end->data(), sizeof length);
  const int64_t offset = size - kEndBytes - length;
  if (offset < 0) return {};
  return {.offset = offset, .bytes = file.store().ReadRange(file.path(), offset, length).value_or("")};
}

/// Returns the byte edits that hide the VARIANT annotations. In Thrift's compact protocol an annotation is field 16 of
/// a union, with or without a version, followed by the group's first child, which is binary. Readers skip the field
/// once it has a number that Parquet does not define.
storage::ChangedBytes HideVariantMarks(const FileFooter& footer) {
  constexpr char kUndefinedField = 0x7E;
  storage::ChangedBytes changes;
  for (const std::string_view mark : {"\x0c\x20\x13\x01\x00\x00\x00\x15\x0c"sv, "\x0c\x20\x00\x00\x00\x15\x0c"sv}) {
    for (size_t at = footer.bytes.find(mark); at != std::string::npos; at = footer.bytes.find(mark, at + 1))
      changes[footer.offset + static_cast<int64_t>(at) + 1] = kUndefinedField;
  }
  return changes;
}

}  // namespace

bool ShowVariantsAsStructs(const storage::Place& table, std::span<const delta::AddFile* const> files,
                           std::span<std::string> paths, duck::Database& database) {
  std::atomic<bool> is_shredded = false;
  ForEachInParallel(files.size(), table.parallelism(), [&](size_t index) {
    const storage::Place file = delta::ResolvePath(table, files[index]->path);
    const FileFooter footer = ReadFileFooter(file, files[index]->size);
    if (footer.bytes.find("\x0btyped_value") != std::string::npos) is_shredded = true;
    storage::ChangedBytes changes = HideVariantMarks(footer);
    if (!changes.empty())
      paths[index] = delta::PathThroughGateway(file, files[index]->size, database, std::move(changes));
  });
  return !is_shredded;
}

}  // namespace mlv::engine
