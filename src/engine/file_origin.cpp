#include "engine/file_origin.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <string>

#include "base/json.h"
#include "duck/quoting.h"

namespace mlv::engine {
namespace {

constexpr const char* kColumnsTag = "mlv.columns";
constexpr const char* kDirectLakeTag = "mlv.directLake";

std::string HashOfStoredColumns(const Schema& stored) { return ChecksumText(duck::TypeName(DataType::Struct(stored))); }

}  // namespace

std::string ChecksumText(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

delta::Properties TagsOfOwnFile(const Schema& stored) { return {{kColumnsTag, HashOfStoredColumns(stored)}}; }

void TagAsForDirectLake(delta::AddFile& file, const std::vector<std::string>& sort_columns) {
  file.tags[kDirectLakeTag] = Dump(Json(sort_columns));
}

std::optional<std::vector<std::string>> FindDirectLakeOrder(std::span<const delta::AddFile> files,
                                                            const Schema& columns) {
  const delta::AddFile* largest = nullptr;
  for (const delta::AddFile& file : files) {
    if (file.tags.contains(kDirectLakeTag) && (largest == nullptr || file.size > largest->size)) largest = &file;
  }
  if (largest == nullptr) return std::nullopt;
  std::vector<std::string> order;
  for (const Json& name : Json::parse(largest->tags.at(kDirectLakeTag), nullptr, false)) {
    if (name.is_string() && FindField(columns, name.get<std::string>())) order.push_back(name.get<std::string>());
  }
  return order;
}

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
