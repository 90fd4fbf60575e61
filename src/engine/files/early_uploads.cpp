#include "engine/files/early_uploads.h"

#include <fmt/format.h>

#include "base/cancellation.h"
#include "base/error.h"
#include "base/uuid.h"
#include "duck/encoding_stats.h"

namespace mlv::engine {

std::string NewDataFileName(size_t index) { return fmt::format("part-{:05}-{}.snappy.parquet", index, NewUuid()); }

EarlyUploads::EarlyUploads(const storage::Place& folder, storage::Place table) : table_(std::move(table)) {
  folder.CreateFolder();
  if (!watch_.Add(folder.path(), storage::FolderWatch::Events::kClosedFiles)) return;
  thread_ = std::jthread([this, cancellation = CurrentCancellation()](const std::stop_token& stop) {
    const CancellationScope scope(cancellation);
    while (!stop.stop_requested()) {
      for (const auto& [parent, name] : watch_.Wait(std::chrono::hours(1), stop)) {
        if (!stop.stop_requested() && name.ends_with(".parquet")) Upload(fmt::format("{}/{}", parent, name));
      }
    }
  });
}

EarlyUploads::~EarlyUploads() {
  Stop();
  try {
    for (const auto& [local_path, attempt] : attempts_) table_.Child(attempt.name).Delete();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no commit names what is left
  }
}

void EarlyUploads::Upload(const std::string& local_path) try {
  const auto [entry, is_first] = attempts_.try_emplace(local_path, Attempt{.name = NewDataFileName(attempts_.size())});
  // AddEncodingStats closes the file again, which reports it a second time. It fails on a file that is not finished.
  if (!is_first) return;
  duck::AddEncodingStats(local_path);
  const storage::Move move{.from = local_path, .to = table_.Child(entry->second.name).path()};
  table_.store().Publish({&move, 1});
  entry->second.has_succeeded = true;
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): the writer's own upload reports the fault
}

std::optional<std::string> EarlyUploads::Claim(const std::string& local_path) {
  const auto found = attempts_.find(local_path);
  if (found == attempts_.end() || !found->second.has_succeeded) return std::nullopt;
  return std::move(attempts_.extract(found).mapped().name);
}

}  // namespace mlv::engine
