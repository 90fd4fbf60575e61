#include "delta/rewrite_tags.h"

#include <set>

#include "base/uuid.h"
#include "delta/deletion_vectors.h"

namespace mlv::delta {
namespace {

/// A file keeps its tags when a later commit adds it again, so a copy counts only beside a removal with the same id.
constexpr const char* kRewriteTag = "mlv.rewrite";
constexpr const char* kRemovedRowsTag = "mlv.removedRows";

}  // namespace

std::vector<Properties> TagRewrite(std::span<const RowSet> removed_rows, std::vector<AddFile>& copies) {
  constexpr size_t kMostTagBytes = size_t{256} << 10U;
  const std::string id = NewUuid();
  std::vector<Properties> tags;
  size_t bytes = 0;
  for (const RowSet& rows : removed_rows) {
    tags.push_back({{kRewriteTag, id}, {kRemovedRowsTag, FormatRowSet(rows)}});
    bytes += tags.back()[kRemovedRowsTag].size();
    if (bytes > kMostTagBytes) return std::vector<Properties>(removed_rows.size());
  }
  for (AddFile& file : copies) file.tags[kRewriteTag] = id;
  return tags;
}

std::map<std::string, RowSet> TakeRemovedRows(Actions& commit) {
  std::map<std::string, RowSet> removed;
  std::set<std::string> ids;
  for (const RemoveFile& file : commit.removes) {
    if (!file.tags.contains(kRemovedRowsTag)) continue;
    std::optional<RowSet> rows = ParseRowSet(file.tags.at(kRemovedRowsTag));
    if (!rows || !file.tags.contains(kRewriteTag) || !file.data_change) return {};
    removed[file.path] = *std::move(rows);
    ids.insert(file.tags.at(kRewriteTag));
  }
  for (RemoveFile& file : commit.removes) file.data_change = file.data_change && !removed.contains(file.path);
  for (AddFile& file : commit.adds) {
    const auto id = file.tags.find(kRewriteTag);
    if (id != file.tags.end() && ids.contains(id->second)) file.data_change = false;
  }
  return removed;
}

}  // namespace mlv::delta
