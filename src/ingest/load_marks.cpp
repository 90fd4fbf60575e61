#include "ingest/load_marks.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error_code.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/transaction.h"

namespace mlv::ingest {
namespace {

// Two loads of one file at the same time both set the first kind of mark, so that one of them conflicts.
constexpr std::string_view kHashMark = "file.";
constexpr std::string_view kEntryMark = "load.";
constexpr std::string_view kCheckedMark = "checked.";
constexpr std::string_view kOverwriteMark = "overwritten.";

/// Consumes a number, and the dot after it, from the start of the text.
int64_t TakeMarkNumber(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find('.'));
  text.remove_prefix(std::min(digits.size() + 1, text.size()));
  return ParseInteger(digits).value_or(0);
}

/// Whether a commit may have replaced all rows and left their marks. A commit that edits or deletes some rows does not
/// count: it does so on purpose, and loading their file again would undo it.
bool IsOverwrite(const delta::Log& log, const delta::Commit& commit) {
  const delta::Actions& actions = commit.actions;
  const auto is_mark = [](const delta::AppTransaction& action) {
    return action.app_id.starts_with(delta::kRowMarkPrefix);
  };
  if (std::ranges::none_of(actions.removes, &delta::RemoveFile::data_change) ||
      std::ranges::any_of(actions.transactions, is_mark))
    return false;
  const std::string& operation = actions.info.operation;
  if (operation != "UPDATE" && operation != "MERGE" && operation != "DELETE") return true;
  try {
    return actions.adds.empty() && log.AtVersion(commit.version)->files().empty();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDeltaVersionNotFound) throw;
    return true;
  }
}

}  // namespace

LoadMarks::LoadMarks(const delta::Log& log, const delta::Snapshot& table) {
  const bool has_retention = table.Property("delta.setTransactionRetentionDuration").has_value();
  for (const auto& [id, action] : table.transactions()) {
    if (!id.starts_with(delta::kRowMarkPrefix) || action.version <= 0) continue;
    const std::string name = id.substr(delta::kRowMarkPrefix.size());
    ReadMark(name, action);
    if (has_retention && action.last_updated.value_or(0) <= NowMillis()) expiring_.insert(name);
  }
  for (const state::IngestedFile& file : files_) bare_hashes_.erase(file.bytes.hash);
  NoteSupersededFiles();
  if (!files_.empty() || !bare_hashes_.empty()) FindOverwrites(log, table);
}

void LoadMarks::ReadMark(const std::string& name, const delta::AppTransaction& action) {
  std::string_view rest = name;
  if (ConsumePrefix(rest, kHashMark)) {
    const int64_t millis = loaded_millis_[*bare_hashes_.emplace(rest).first] = action.last_updated.value_or(0);
    if (millis <= NowMillis()) last_load_millis_ = std::max(last_load_millis_, millis);
  } else if (ConsumePrefix(rest, kOverwriteMark)) {
    overwritten_ = std::max(overwritten_.value_or(0), TakeMarkNumber(rest));
  } else if (ConsumePrefix(rest, kCheckedMark)) {
    last_version_ = std::max(last_version_, TakeMarkNumber(rest));
  } else if (ConsumePrefix(rest, kEntryMark)) {
    const delta::Version version = TakeMarkNumber(rest);
    last_version_ = std::max(last_version_, version);
    last_load_millis_ = std::max(last_load_millis_, TakeMarkNumber(rest));
    for (state::IngestedFile& file : state::DecodeIngestedFiles(rest, "the mark of a loaded file")) {
      files_.push_back(std::move(file));
      versions_.push_back(version);
    }
  }
}

// A path that was loaded again with other content no longer stands for the earlier one.
void LoadMarks::NoteSupersededFiles() {
  std::map<std::string, delta::Version> latest;
  for (size_t index = 0; index < files_.size(); ++index)
    latest[files_[index].path] = std::max(latest[files_[index].path], versions_[index]);
  for (size_t index = 0; index < files_.size(); ++index)
    files_[index].is_gone = versions_[index] < latest[files_[index].path];
}

void LoadMarks::FindOverwrites(const delta::Log& log, const delta::Snapshot& table) {
  if (last_version_ >= table.version()) return;
  if (const auto commits = log.ReadCommits(last_version_ + 1, table.version())) {
    for (const delta::Commit& commit : *commits) {
      if (IsOverwrite(log, commit)) overwritten_ = commit.version;
    }
    return;
  }
  // The log no longer reaches back to the last load, but no data file of that time would have survived an overwrite.
  const auto is_old = [&](const delta::AddFile& file) { return file.modification_time <= last_load_millis_; };
  if (std::ranges::none_of(table.files(), is_old)) overwritten_ = table.version();
}

void LoadMarks::MatchBareHashes(FileHashes& hashes, std::span<const lake::FoundFile> files) {
  if (bare_hashes_.empty()) return;
  std::set<state::Digest> described;
  for (const state::IngestedFile& file : files_) described.insert(file.bytes);
  for (const lake::FoundFile& file : files) {
    if (described.contains(hashes.BytesOf(file))) continue;
    const auto add = [&](const state::Digest& bytes) {
      const std::string path = file.status.modified_micros / 1000 <= loaded_millis_.at(bytes.hash) ? file.path : "";
      files_.push_back({.path = path, .bytes = bytes, .seen_at = path});
    };
    if (bare_hashes_.contains(hashes.BytesOf(file).hash)) {
      add(hashes.BytesOf(file));
    } else if (const auto content = hashes.ContentOf(file);
               content.size() == 1 && bare_hashes_.contains(content[0].hash)) {
      add(content[0]);
    } else if (std::optional<state::Digest> prefix = hashes.FindPrefix(file, bare_hashes_)) {
      files_.push_back({.bytes = std::move(*prefix)});
    }
  }
  versions_.resize(files_.size(), -1);
}

void LoadMarks::SetOtherSheetsAside(FileHashes& hashes, std::span<const lake::FoundFile> files,
                                    std::string_view sheet) {
  for (size_t index = files_.size(); index-- > 0;) {
    state::IngestedFile& earlier = files_[index];
    if (earlier.path == MarkedPath(earlier.seen_at, sheet)) continue;
    // The hash of a workbook's bytes includes the sheet, so it also tells the sheet of an entry that names none.
    if (std::ranges::any_of(files, [&](const lake::FoundFile& file) { return hashes.BytesOf(file) == earlier.bytes; }))
      continue;
    const auto is_same_workbook = [&](const lake::FoundFile& file) {
      return file.path == earlier.seen_at && file.status.size == earlier.bytes.size &&
             file.status.modified_micros == earlier.modified_micros;
    };
    if (!sheet.empty() && earlier.path != earlier.seen_at && std::ranges::any_of(files, is_same_workbook)) {
      files_.erase(files_.begin() + static_cast<ptrdiff_t>(index));
      versions_.erase(versions_.begin() + static_cast<ptrdiff_t>(index));
    } else {
      earlier.is_gone = true;
      earlier.modified_micros = 0;
    }
  }
}

std::optional<delta::Version> LoadMarks::FindOverwrite(size_t index) const {
  return overwritten_ && versions_[index] <= *overwritten_ ? overwritten_ : std::nullopt;
}

std::set<std::string> LoadMarks::MarksFor(const std::vector<state::IngestedFile>& files, delta::Version version) const {
  std::set<std::string> marks = expiring_;
  if (overwritten_) marks.insert(fmt::format("{}{}", kOverwriteMark, *overwritten_));
  const int64_t now = NowMillis();
  for (const state::IngestedFile& file : files) {
    marks.insert(fmt::format("{}{}", kHashMark, file.bytes.hash));
    marks.insert(fmt::format("{}{}.{}.{}", kEntryMark, version, now, state::EncodeIngestedFiles({file})));
  }
  return marks;
}

std::set<std::string> LoadMarks::MarksOfCheck(delta::Version version) const {
  if (files_.empty() && bare_hashes_.empty()) return {};
  std::set<std::string> marks = MarksFor({}, version);
  marks.insert(fmt::format("{}{}", kCheckedMark, version));
  return marks;
}

std::string MarkedPath(const std::string& path, std::string_view sheet) {
  return sheet.empty() ? path : fmt::format("{}#{}", path, ToLower(sheet));
}

std::vector<std::string> FilesOfMarks(std::span<const delta::AppTransaction> actions) {
  std::set<std::string> paths;
  for (const delta::AppTransaction& action : actions) {
    std::string_view rest = action.app_id;
    if (action.version <= 0 || !ConsumePrefix(rest, delta::kRowMarkPrefix) || !ConsumePrefix(rest, kEntryMark))
      continue;
    TakeMarkNumber(rest);
    TakeMarkNumber(rest);
    for (const state::IngestedFile& file : state::DecodeIngestedFiles(rest, "the mark of a loaded file"))
      paths.insert(file.seen_at);
  }
  return {paths.begin(), paths.end()};
}

}  // namespace mlv::ingest
