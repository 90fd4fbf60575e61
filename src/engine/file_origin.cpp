#include "engine/file_origin.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <string>

#include "duck/quoting.h"

namespace mlv::engine {
namespace {

constexpr const char* kColumnsTag = "mlv.columns";

std::string HashOfStoredColumns(const Schema& stored) {
  const std::string text = duck::TypeName(DataType::Struct(stored));
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

}  // namespace

delta::Properties TagsOfOwnFile(const Schema& stored) { return {{kColumnsTag, HashOfStoredColumns(stored)}}; }

FileOrigin OriginOf(std::span<const delta::AddFile* const> files, const Schema& stored) {
  const std::string hash = HashOfStoredColumns(stored);
  FileOrigin origin = FileOrigin::kOursAsRead;
  for (const delta::AddFile* file : files) {
    const auto tag = file->tags.find(kColumnsTag);
    if (tag == file->tags.end()) return FileOrigin::kUnknown;
    if (tag->second != hash) origin = FileOrigin::kOurs;
  }
  return origin;
}

}  // namespace mlv::engine
