#include "delta/staging_folder.h"

#include <filesystem>
#include <string>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/uuid.h"

namespace mlv::delta {
namespace {

constexpr const char* kStagingPrefix = "_staging-";

// The name starts with the time of creation. In a cloud, which has no folder locks, only age shows abandonment.
std::string NameFrom(int64_t millis) { return kStagingPrefix + std::to_string(millis) + '-'; }

/// A table that is written every second has very many files until they expire, and listing them would be most of the
/// cost of a write. So there only some of the writers look for abandoned folders.
bool IsListingDue(const storage::Place& table) {
  constexpr int64_t kBytesOfQuickFolder = int64_t{128} << 10U;
  const int64_t bytes = table.IsLocal() ? table.Stat().value_or(storage::FileStatus()).size : 0;
  return NowMicros() % (1 + (bytes / kBytesOfQuickFolder)) == 0;
}

}  // namespace

StagingFolder::StagingFolder(const storage::Place& table, Writer writer) {
  if (!table.IsLocal() && writer == Writer::kHere) {
    place_ = temporary_.emplace().place();
    return;
  }
  if (IsListingDue(table)) DeleteAbandonedStaging(table);
  // Until it is locked, another writer may take the folder for an abandoned one.
  while (!lock_) {
    place_ = table.Child(NameFrom(NowMillis()) + NewUuid());
    // The folder need not survive a power cut, so it is created without an fsync if the table's folder exists.
    std::error_code failure;
    if (!table.IsLocal() || !std::filesystem::create_directory(place_.path(), failure)) place_.CreateFolder();
    lock_ = place_.LockFolder();
  }
}

StagingFolder::~StagingFolder() {
  try {
    place_.DeleteFolder();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next writer tries again
  }
}

bool IsStagingName(std::string_view name) { return name.starts_with(kStagingPrefix); }

void DeleteAbandonedStaging(const storage::Place& table) {
  constexpr int64_t kWeekMillis = 7 * kMicrosPerDay / kMicrosPerMilli;
  for (const storage::Entry& entry : table.List(storage::NamesStartingWith(kStagingPrefix))) {
    const storage::Place folder = table.Child(entry.name);
    if (!table.IsLocal() && entry.name < NameFrom(NowMillis() - kWeekMillis)) folder.DeleteFolder();
    if (const auto lock = folder.LockFolder(storage::LockWait::kGiveUp)) folder.DeleteFolder();
  }
}

}  // namespace mlv::delta
