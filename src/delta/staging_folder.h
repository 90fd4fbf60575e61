#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "storage/place.h"
#include "storage/temporary_folder.h"

namespace mlv::delta {

/// Who writes into a staging folder: this process, or other machines.
enum class Writer : uint8_t { kHere, kElsewhere };

/// A hidden folder in a table's, for files that are unfinished or only needed for a while. It is deleted with this
/// object. If the process dies first, the next writer of the table deletes it. For a table in a cloud, it is a
/// temporary folder on the local disk, unless it is written elsewhere; then it counts as abandoned after a week.
class StagingFolder {
 public:
  explicit StagingFolder(const storage::Place& table, Writer writer = Writer::kHere);
  ~StagingFolder();
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;

  const storage::Place& place() const { return place_; }

 private:
  std::optional<storage::TemporaryFolder> temporary_;
  storage::Place place_;
  std::unique_ptr<storage::Lock> lock_;
};

bool IsStagingName(std::string_view name);

/// Deletes the staging folders of writers that have died.
void DeleteAbandonedStaging(const storage::Place& table);

}  // namespace mlv::delta
