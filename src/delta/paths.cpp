#include "delta/paths.h"

#include <fmt/format.h>

#include <algorithm>

#include "duck/database.h"
#include "storage/remote/gateway.h"
#include "storage/remote/modules.h"
#include "storage/remote/url.h"

namespace mlv::delta {
namespace {

// "s3" of "s3://bucket/key"; empty for a plain path.
std::string_view SchemeOf(std::string_view uri) {
  const size_t slash = uri.find('/');
  if (slash == std::string_view::npos || slash < 2 || uri[slash - 1] != ':') return {};
  const std::string_view scheme = uri.substr(0, slash - 1);
  return scheme.find('=') == std::string_view::npos ? scheme : std::string_view();
}

std::string AbsolutePath(const storage::Place& table, std::string_view uri) {
  const std::string_view scheme = SchemeOf(uri);
  if (scheme == "file") {
    uri.remove_prefix(scheme.size() + 1);
    while (uri.starts_with("//")) uri.remove_prefix(1);
  } else if (scheme.empty() && !uri.starts_with('/')) {
    if (uri.starts_with("./")) uri.remove_prefix(2);
    return table.path() + '/' + storage::DecodePercents(uri);
  }
  return storage::DecodePercents(uri);
}

}  // namespace

std::string EncodePath(std::string_view relative) { return storage::EncodePercents(relative, "-._~/="); }

storage::Place ResolvePath(const storage::Place& table, std::string_view uri) {
  const std::string path = AbsolutePath(table, uri);
  if (path.starts_with(table.path() + '/')) return table.Child(std::string_view(path).substr(table.path().size() + 1));
  return storage::Place::Parse(path);
}

std::string PathForQuery(const storage::Place& table, const AddFile& file, duck::Database& database) {
  const storage::Place place = ResolvePath(table, file.path);
  return place.IsLocal() ? place.path() : PathThroughGateway(place, file.size, database);
}

std::string PathThroughGateway(const storage::Place& file, int64_t size, duck::Database& database,
                               storage::ChangedBytes changes) {
  std::string url = storage::GatewayUrl(file, size, std::move(changes));
  database.AllowHttp(storage::ModuleFolder(), storage::ExplainGatewayReport);
  return url;
}

std::string FileKey(const storage::Place& table, std::string_view uri, const std::optional<DeletionVector>& vector) {
  std::string key = AbsolutePath(table, uri);
  if (vector)
    key += fmt::format("\n{}{}@{}", vector->storage_type, vector->path_or_inline, vector->offset.value_or(-1));
  return key;
}

std::string PartitionFolder(std::string_view column, const std::optional<std::string>& value) {
  // Two of these stay under the 255 bytes that file systems allow in a name.
  constexpr size_t kLongestPart = 120;
  const auto escape = [&](std::string_view text) {
    std::string escaped = storage::EncodePercents(text, "-._");
    while (escaped.size() > kLongestPart) {
      text = text.substr(0, std::min(text.size() - 1, kLongestPart));
      escaped = storage::EncodePercents(text, "-._");
    }
    return escaped;
  };
  return fmt::format("{}={}", escape(column), value ? escape(*value) : "__HIVE_DEFAULT_PARTITION__");
}

bool IsNamedLikeOurData(std::string_view name) {
  constexpr size_t kLength = std::string_view("part-00000-00000000-0000-0000-0000-000000000000.snappy.parquet").size();
  return name.size() == kLength && name.starts_with("part-") && name.ends_with(".snappy.parquet");
}

}  // namespace mlv::delta
