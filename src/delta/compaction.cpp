#include "delta/compaction.h"

#include <algorithm>
#include <map>

#include "base/append.h"
#include "delta/properties.h"
#include "delta/statistics.h"

namespace mlv::delta {
namespace {

constexpr size_t kFilesWorthMerging = 16;
// Files up to this size cost no more to copy than to open.
constexpr int64_t kTinyFileBytes = int64_t{256} << 10U;
// A file is rewritten once it has fewer live rows than this for each deleted one.
constexpr int64_t kLiveRowsPerDeleted = 2;

// The files of each partition that are under half the target size, smallest first.
std::map<PartitionValues, std::vector<const AddFile*>> SmallFiles(const Metadata& metadata,
                                                                  std::span<const AddFile> files) {
  const int64_t limit = TargetFileBytes(metadata) / 2;
  std::map<PartitionValues, std::vector<const AddFile*>> partitions;
  for (const AddFile& file : files) {
    if (file.size < limit) partitions[file.partition_values].push_back(&file);
  }
  for (auto& [values, small] : partitions) std::ranges::stable_sort(small, {}, &AddFile::size);
  return partitions;
}

// Returns the length of the longest prefix whose last file is tiny, or no larger than all before it together.
size_t CountOfLikeSize(std::span<const AddFile* const> ascending) {
  size_t count = 0;
  int64_t total = 0;
  for (size_t i = 0; i < ascending.size(); ++i) {
    if (ascending[i]->size <= std::max(total, kTinyFileBytes)) count = i + 1;
    total += ascending[i]->size;
  }
  return count;
}

bool HasManyDeletedRows(const AddFile& file) {
  if (!file.deletion_vector) return false;
  const auto live = CountLiveRows(file);
  return live && *live < kLiveRowsPerDeleted * file.deletion_vector->cardinality;
}

// Returns the files that are in `chosen` or pass the test. They stay in the table's order, which keeps rows that
// arrived together close to each other.
template <typename Test>
std::vector<AddFile> InTableOrder(std::span<const AddFile> files, std::vector<const AddFile*> chosen,
                                  Test is_chosen_too) {
  std::ranges::sort(chosen);
  std::vector<AddFile> result;
  for (const AddFile& file : files) {
    if (std::ranges::binary_search(chosen, &file) || is_chosen_too(file)) result.push_back(file);
  }
  return result;
}

}  // namespace

std::vector<AddFile> FilesToOptimize(const Metadata& metadata, std::span<const AddFile> files) {
  std::vector<const AddFile*> chosen;
  for (const auto& [values, small] : SmallFiles(metadata, files)) {
    if (small.size() > 1) Append(chosen, small);
  }
  return InTableOrder(files, std::move(chosen), [](const AddFile& file) { return file.deletion_vector.has_value(); });
}

std::vector<AddFile> FilesToAutoCompact(const Metadata& metadata, std::span<const AddFile> files) {
  std::vector<const AddFile*> chosen;
  for (const auto& [values, small] : SmallFiles(metadata, files)) {
    const size_t count = CountOfLikeSize(small);
    if (count >= kFilesWorthMerging) chosen.insert(chosen.end(), small.begin(), small.begin() + count);
  }
  return InTableOrder(files, std::move(chosen),
                      [](const AddFile& file) { return file.size > kTinyFileBytes && HasManyDeletedRows(file); });
}

}  // namespace mlv::delta
