#include "delta/notices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/uuid.h"
#include "base/value_text.h"
#include "storage/remote/processes.h"

namespace mlv::delta {
namespace {

// A notice is named _notice.<work>.<version>.<process>.<random id>, so a listing tells most of what others need.
constexpr const char* kNoticePrefix = "_notice.";
constexpr std::array<std::string_view, 5> kWorkNames{"commit", "create", "move", "delete", "clear"};

// A request that timed out may still reach the store after its process has finished. A notice with this in place of
// a process covers it for an hour, which is well past the time for which a store accepts its signature.
constexpr std::string_view kLateRequest = "late";

bool IsOver(std::string_view process, const storage::Entry& notice) {
  if (process != kLateRequest) return storage::HasEnded(process);
  return notice.status && notice.status->modified_micros < NowMicros() - kMicrosPerHour;
}

// Two processes may reach one table by different URLs, so a notice lists paths from the table's folder.
std::string LineOf(const storage::Place& table, const storage::Place& file) {
  return file.path().starts_with(table.path()) ? file.path().substr(table.path().size()) : file.path();
}

std::vector<std::string> LinesOf(const storage::Place& table, const std::vector<storage::Place>& files) {
  std::vector<std::string> lines;
  lines.reserve(files.size());
  for (const storage::Place& file : files) lines.push_back(LineOf(table, file));
  return lines;
}

}  // namespace

std::set<std::string> Notice::ReadLines() const {
  const std::string text = file.Read().value_or("");
  std::set<std::string> lines;
  for (const std::string_view line : Split(text, '\n')) {
    if (!line.empty()) lines.emplace(line);
  }
  return lines;
}

std::vector<Notice> ListNotices(const storage::Place& table) {
  std::vector<Notice> notices;
  if (table.IsLocal()) return notices;
  for (const storage::Entry& entry : table.List(storage::NamesStartingWith(kNoticePrefix))) {
    const std::vector<std::string_view> words = Split(entry.name, '.');
    if (words.size() != 5) continue;
    const auto* const work = std::ranges::find(kWorkNames, words[1]);
    if (IsOver(words[3], entry)) {
      table.Child(entry.name).Delete();
    } else if (work != kWorkNames.end()) {
      notices.push_back({.work = static_cast<Work>(work - kWorkNames.begin()),
                         .version = ParseInteger(words[2]).value_or(0),
                         .file = table.Child(entry.name)});
    }
  }
  return notices;
}

bool IsNoticeName(std::string_view name) { return name.starts_with(kNoticePrefix); }

std::string DescribeWorkInTheWay(const Notice& notice) {
  return fmt::format("another command is still at work in {}; if its process is gone, delete {} there",
                     notice.file.Parent().path(), notice.file.name());
}

PostedNotice::PostedNotice(storage::Place table, Work work, Version version, const std::vector<std::string>& lines)
    : table_(std::move(table)),
      work_(work),
      version_(version),
      unanswered_requests_(table_.store().CountUnansweredRequests()) {
  if (table_.IsLocal()) return;
  text_ = fmt::to_string(fmt::join(lines, "\n"));
  file_ = FileOf(storage::ThisProcess());
  try {
    file_.Replace(text_);
    others_ = ListNotices(table_);
  } catch (const std::exception&) {
    TakeDown();
    throw;
  }
  std::erase_if(others_, [&](const Notice& notice) { return notice.file == file_; });
}

PostedNotice::PostedNotice(const storage::Place& table, Work work, Version version,
                           const std::vector<storage::Place>& files)
    : PostedNotice(table, work, version, LinesOf(table, files)) {}

PostedNotice::~PostedNotice() {
  if (!table_.IsLocal()) TakeDown();
}

std::vector<storage::Place> PostedNotice::Unlisted(std::vector<storage::Place> files,
                                                   const std::set<Work>& kinds) const {
  for (const Notice& other : others_) {
    if (files.empty() || !kinds.contains(other.work)) continue;
    const std::set<std::string> lines = other.ReadLines();
    std::erase_if(files, [&](const storage::Place& file) { return lines.contains(LineOf(table_, file)); });
  }
  return files;
}

storage::Place PostedNotice::FileOf(std::string_view process) const {
  return table_.Child(fmt::format("{}{}.{}.{}.{}", kNoticePrefix, kWorkNames.at(static_cast<size_t>(work_)), version_,
                                  process, NewUuid()));
}

void PostedNotice::TakeDown() const noexcept {
  try {
    if (table_.store().CountUnansweredRequests() != unanswered_requests_) FileOf(kLateRequest).Replace(text_);
    file_.DeleteFile();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a notice that stays only makes others careful
  }
}

}  // namespace mlv::delta
