#include "storage/assumptions.h"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "base/clock.h"
#include "base/error_code.h"
#include "base/parallel.h"
#include "storage/remote/requests.h"
#include "storage/temporary_folder.h"

namespace mlv::storage {
namespace {

void Expect(bool holds, std::string_view otherwise) {
  if (!holds) throw Error(ErrorCode::kStorage, std::string(otherwise));
}

Place WrittenFile(const Place& folder, std::string_view name, std::string_view bytes = "0123456789") {
  Place file = folder.Child(name);
  file.Replace(bytes);
  return file;
}

std::vector<std::string> NamesIn(const Place& folder, const NameRange& range = {}) {
  std::vector<std::string> names;
  for (const Entry& entry : folder.List(range)) names.push_back(entry.name);
  return names;
}

void TryWriteAndRead(const Place& folder) {
  const Place file = WrittenFile(folder, "file", "old");
  file.Replace("0123456789");
  Expect(file.Read() == "0123456789", "the file has other bytes than were last written");
  Expect(file.store().ReadRange(file.path(), 3, 4) == "3456", "a part of the file has other bytes");
  Expect(!folder.Child("missing").Read(), "a file that was never written can be read");
}

void TryPutIfAbsent(const Place& folder) {
  const Place file = folder.Child("commit");
  Expect(file.PutIfAbsent("first") == PutOutcome::kWritten, "a new file was not written");
  Expect(file.PutIfAbsent("second") == PutOutcome::kTaken && file.Read() == "first", "the file was overwritten");
}

void TryRace(const Place& folder) {
  constexpr size_t kWriters = 8;
  const Place file = folder.Child("commit");
  std::atomic<size_t> winners = 0;
  std::atomic<size_t> winner = 0;
  ForEachInParallel(kWriters, kWriters, [&](size_t writer) {
    if (file.PutIfAbsent(std::to_string(writer)) != PutOutcome::kWritten) return;
    ++winners;
    winner = writer;
  });
  Expect(winners == 1, fmt::format("{} of {} writers were told that they had won", winners.load(), kWriters));
  Expect(file.Read() == std::to_string(winner), "the file is not that of the writer who won");
}

void TryReplaceIf(const Place& folder) {
  const Place file = WrittenFile(folder, "document.json", "1");
  Expect(!file.ReplaceIf("0", "2") && file.Read() == "1", "the file was replaced though it had changed");
  Expect(file.ReplaceIf("1", "2") && file.Read() == "2", "the file was not replaced");
}

void TryListing(const Place& folder) {
  for (const char* name : {"0001.json", "0002.json", "0010.json", "inner/file"}) WrittenFile(folder, name);
  Expect(NamesIn(folder) == std::vector<std::string>{"0001.json", "0002.json", "0010.json", "inner"},
         "the listing is not of what was written");
  Expect(NamesIn(folder, {.first = "0002", .end = "0003"}) == std::vector<std::string>{"0002.json"},
         "the listing of some names has others");
  Expect(NamesIn(folder.Child("missing")).empty(), "a folder that does not exist has entries");
}

void TryStatus(const Place& folder) {
  const Place file = WrittenFile(folder, "inner/file");
  const std::optional<FileStatus> status = file.Stat();
  Expect(status && status->size == 10 && !status->is_folder, "a file is not found, or has another size");
  Expect(file.Parent().IsFolder() && !folder.Child("inn").Exists(), "a folder is not told from a part of its name");
  Expect(file.Parent().List().at(0).status.value_or(*status) == *status, "a listing gives a file another time or tag");
}

void TryOddNames(const Place& folder) {
  constexpr std::string_view kName = "city=São Paulo%3A+1";
  Expect(WrittenFile(folder.Child(kName), "file", "x").Read() == "x", "the file cannot be read back");
  Expect(NamesIn(folder) == std::vector{std::string(kName)}, "the listing spells the name in another way");
}

void TryLargeFile(const Place& folder) {
  const int64_t size = RemoteOptions().part_bytes + 1;
  const TemporaryFolder local;
  const Place draft = WrittenFile(folder.IsLocal() ? folder : local.place(), "draft",
                                  std::string(static_cast<size_t>(size - 1), 'a') + 'z');
  const Place file = folder.Child("large");
  file.store().Publish(std::array{Move{.from = draft.path(), .to = file.path()}});
  Expect(file.store().ReadRange(file.path(), size - 2, 10) == "az", "the file ends with other bytes");
}

void TryCopyAndMove(const Place& folder) {
  const Place file = WrittenFile(folder, "from/file");
  const Place copy = folder.Child("copy");
  Expect(file.store().Copy(file.path(), copy.path()) && copy.Read() == file.Read(), "the copy differs");
  Expect(file.Parent().RenameTo(folder.Child("to")), "the folder was not moved");
  Expect(!file.Exists() && folder.Child("to/file").Read() == copy.Read(), "the file has not moved with its folder");
}

void TryLock(const Place& folder) {
  const Place file = folder.Child("lock");
  std::unique_ptr<Lock> held = file.TryAcquire();
  Expect(held != nullptr, "a free lock cannot be taken");
  Expect(file.TryAcquire() == nullptr, "a lock was given twice");
  held.reset();
  Expect(file.TryAcquire() != nullptr, "a lock stays taken after its release");
}

void TryDeleting(const Place& folder) {
  const Place file = WrittenFile(folder, "file");
  WrittenFile(folder, "inner/deeper/file");
  file.Delete();
  folder.Child("inner").DeleteFolder();
  Expect(!file.Read() && NamesIn(folder).empty(), "what was deleted is still there");
}

// Clean-ups compare the times of files with this machine's clock.
void TryClock(const Place& folder) {
  constexpr int64_t kMostSeconds = 300;
  const int64_t written = WrittenFile(folder, "file").Stat().value_or(FileStatus()).modified_micros;
  const int64_t seconds = std::abs(written - NowMicros()) / 1'000'000;
  Expect(seconds <= kMostSeconds, fmt::format("they differ by {} seconds", seconds));
}

}  // namespace

std::vector<Assumption> AssumptionsOfStores() {
  return {{"a file can be written, and read back at once", TryWriteAndRead},
          {"a commit never overwrites another", TryPutIfAbsent},
          {"of commits at the same moment, exactly one wins", TryRace},
          {"a file is replaced only if it is unchanged", TryReplaceIf},
          {"a listing has what was just written", TryListing},
          {"a file or folder is found by its name", TryStatus},
          {"the names of partitions are kept as they are", TryOddNames},
          {"a large file arrives whole", TryLargeFile},
          {"files can be copied and moved", TryCopyAndMove},
          {"a lock has one holder", TryLock},
          {"what is deleted is gone", TryDeleting},
          {"the store's clock agrees with this machine's", TryClock}};
}

}  // namespace mlv::storage
