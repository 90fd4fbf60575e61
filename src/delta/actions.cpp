#include "delta/actions.h"

#include <algorithm>

namespace mlv::delta {

RemoveFile RemovalOf(const AddFile& file, int64_t timestamp) {
  return {.path = file.path,
          .deletion_timestamp = timestamp,
          .partition_values = file.partition_values,
          .size = file.size,
          .deletion_vector = file.deletion_vector,
          .base_row_id = file.base_row_id,
          .row_commit_version = file.row_commit_version};
}

bool Actions::ChangesRows() const {
  return std::ranges::any_of(adds, &AddFile::data_change) || std::ranges::any_of(removes, &RemoveFile::data_change);
}

}  // namespace mlv::delta
