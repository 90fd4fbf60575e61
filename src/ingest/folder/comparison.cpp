#include "ingest/folder/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "formats/input_files.h"
#include "state/ingested_rows.h"

namespace mlv::ingest {
namespace {

std::string SetRepeatedFiles(std::string_view value) {
  return fmt::format("set the view's property '{}' to '{}'", lake::kRepeatedFilesProperty, value);
}

}  // namespace

FolderComparison::FolderComparison(lake::Lake& lake, FolderChange& change, std::span<const lake::FoundFile> files)
    : lake_(lake), change_(change), files_(files) {
  if (change.before) earlier_ = change.before->files;
  for (const lake::FoundFile& file : files) present_.insert(file.path);
  for (const state::BadFile& file : change.set_aside) broken_.insert(file.path);
}

void FolderComparison::Append(bool has_rows) {
  const Recognition recognition = Recognize(earlier_);
  Accept(recognition);
  for (size_t index = 0; index < earlier_.size(); ++index) {
    const state::IngestedFile& earlier = earlier_[index];
    const FileMatch& match = dispositions_.emplace_back(recognition.matches[index]).match;
    by_name_.emplace(earlier.path, index);
    if (match.file == nullptr && !earlier.is_gone) by_last_place_.emplace(earlier.seen_at, index);
    if (match.has_grown) NoteHalfWritten(earlier, *match.file);
  }
  AddNewFiles(recognition.new_files);
  for (size_t index = 0; index < earlier_.size(); ++index) Apply(earlier_[index], dispositions_[index]);
  std::ranges::sort(change_.to_take, {}, &lake::FoundFile::label);
  if (!change_.rereads || change_.kept.empty()) return;
  if (!has_rows) {
    throw Error({.code = ErrorCode::kDataAtRisk,
                 .message = fmt::format("the view's copy of its files is damaged, and {} cannot be read again",
                                        NameTakenFiles(change_.kept)),
                 .hint = "Nothing was changed. Bring back those files, or _mlv_taken in the view's folder. Or copy the "
                         "rows that you need to a table, and give them up with: " +
                         Forget("MISSING FILES")});
  }
  change_.warnings.push_back(fmt::format(
      "The rows of {} stay as they were read, since the view no longer finds that content. To remove them: {}",
      NameTakenFiles(change_.kept), Forget("MISSING FILES")));
}

void FolderComparison::Mirror(bool is_full) {
  RefuseLossOfHeldRows();
  const Recognition recognition = Recognize({});
  Accept(recognition);
  std::map<std::string_view, const state::IngestedFile*> unseen;
  for (const state::IngestedFile& earlier : earlier_) unseen.emplace(earlier.path, &earlier);
  std::vector<std::pair<const state::IngestedFile*, const lake::FoundFile*>> unchanged;
  for (const lake::FoundFile* file : recognition.new_files) {
    const auto found = unseen.extract(file->path);
    const state::IngestedFile* earlier = found ? found.mapped() : nullptr;
    if (earlier != nullptr && earlier->bytes.size == file->status.size &&
        earlier->bytes == change_.hashes->BytesOf(*file)) {
      unchanged.emplace_back(earlier, file);
      continue;
    }
    change_.to_take.push_back(*file);
    ++(earlier != nullptr ? replaced_ : added_);
    if (earlier == nullptr) continue;
    change_.to_remove.push_back(earlier->path);
    change_.superseded.emplace(file->path, earlier->path);
    if (earlier->sets_types && change_.hashes->PrefixesOf(*file, {earlier->content()[0].size}) == earlier->content())
      NoteHalfWritten(*earlier, *file);
  }
  for (const std::string& path : broken_) {
    if (const auto found = unseen.extract(path)) Keep(*found.mapped(), nullptr);
  }
  for (const auto& [path, earlier] : unseen) change_.to_remove.emplace_back(path);
  deleted_ = std::ssize(unseen);
  change_.rereads = change_.rereads || (is_full && !change_.empty());
  for (const auto& [earlier, file] : unchanged) Apply(*earlier, {.match = {.file = file}});
  std::ranges::sort(change_.kept, {}, &state::IngestedFile::path);
  std::ranges::sort(change_.to_take, {}, &lake::FoundFile::label);
}

std::vector<state::IngestedFile> FolderComparison::FindMissing() const {
  const Recognition recognition = Recognize(earlier_);
  std::vector<state::IngestedFile> missing;
  for (size_t index = 0; index < earlier_.size(); ++index) {
    if (recognition.matches[index].file == nullptr) missing.push_back(earlier_[index]);
  }
  return missing;
}

std::vector<state::IngestedFile> FolderComparison::FindSoleCopies() const {
  if (std::ranges::none_of(earlier_, &state::IngestedFile::is_held)) return {};
  std::vector<state::IngestedFile> missing = FindMissing();
  std::erase_if(missing, [](const state::IngestedFile& file) { return !file.is_held; });
  return missing;
}

std::string FolderComparison::Describe() const {
  if (!change_.before) return "is not on record as read";
  std::vector<std::string> parts;
  const auto add = [&](int64_t count, std::string_view noun) {
    if (count > 0) parts.push_back(Counted(count, noun));
  };
  add(added_, "new file");
  add(replaced_, "changed file");
  add(deleted_, "deleted file");
  if (moved_ > 0) parts.push_back(Counted(moved_, "file") + " taken before under another name");
  if (!parts.empty()) return fmt::format("has {}", fmt::join(parts, ", "));
  if (change_.has_new_options) return "was read with other options";
  return change_.repairs ? "had its list of files recovered" : "unchanged";
}

Recognition FolderComparison::Recognize(std::span<const state::IngestedFile> earlier) const {
  const FolderSettings& settings = change_.settings;
  RecognitionRules rules{.repeated_files = settings.modes.repeated_files,
                         .trusts_names = settings.modes.changed_files != ChangedFiles::kFail,
                         .reading = {.options = settings.options, .declared = settings.declared}};
  if (change_.before) rules.reading.known = state::ColumnsOfFiles(change_.before->ingested);
  return RecognizeFiles(lake_, *change_.hashes, earlier, files_, rules);
}

void FolderComparison::Accept(const Recognition& recognition) {
  if (!recognition.ambiguities.empty()) {
    const Ambiguity& ambiguity = recognition.ambiguities.front();
    std::string if_same = ambiguity.MayBeMove() ? SetRepeatedFiles("MOVED") : "";
    if (ambiguity.kind == Ambiguity::Kind::kCopy) {
      if_same = "delete one of the two, or " + if_same;
    } else {
      if_same += fmt::format("{}run {}", if_same.empty() ? "" : ", or for this once ",
                             Forget("FILES " + QuoteString(ambiguity.other)));
    }
    const std::string_view rename = ambiguity.other == ambiguity.file->path ? "give it a name of its own, and " : "";
    throw Error({.code = ErrorCode::kDataAtRisk,
                 .message = ambiguity.Describe() + ", so its rows may or may not be new",
                 .hint = fmt::format("If it is a new delivery, {}{}. If those rows are to count once, {}", rename,
                                     SetRepeatedFiles("NEW"), if_same)});
  }
  std::vector<const lake::FoundFile*> skipped;
  for (const lake::FoundFile* copy : recognition.copies) {
    if (change_.hashes->IsNew(*copy)) skipped.push_back(copy);
  }
  for (size_t index = 0; index < recognition.matches.size(); ++index) {
    const FileMatch& match = recognition.matches[index];
    if (match.file != nullptr && !match.has_grown && match.file->path != earlier_[index].seen_at)
      skipped.push_back(match.file);
  }
  if (skipped.empty()) return;
  change_.warnings.push_back(fmt::format("Skipped {}, whose rows were taken under another name.",
                                         formats::NameSomeFiles(skipped[0]->path, skipped.size())));
}

void FolderComparison::AddNewFiles(const std::vector<const lake::FoundFile*>& files) {
  std::vector<std::string> rewritten;
  for (const lake::FoundFile* file : files) {
    if (FreeName(file->path)) {
      change_.to_take.push_back(*file);
      ++added_;
    } else {
      rewritten.push_back(file->path);
    }
  }
  ReportRewritten(rewritten);
}

// Rows are identified by their path. A moved file's rows keep theirs until another file needs it. They then take their
// file's present path, which other rows may in turn have to give up.
bool FolderComparison::FreeName(const std::string& path) {
  std::vector<size_t> to_rename;
  std::set<size_t> overwritten;
  if (const auto last = by_last_place_.find(path); last != by_last_place_.end()) overwritten.insert(last->second);
  for (auto holder = by_name_.find(path); holder != by_name_.end();) {
    const lake::FoundFile* file = dispositions_[holder->second].match.file;
    if (file == nullptr) {
      overwritten.insert(holder->second);
      break;
    }
    to_rename.push_back(holder->second);
    holder = by_name_.find(file->path);
  }
  if (!overwritten.empty() && !MayReplace()) return false;
  for (const size_t index : to_rename) dispositions_[index].is_renamed = true;
  for (const size_t index : overwritten) {
    dispositions_[index].is_replaced = true;
    change_.superseded.emplace(path, earlier_[index].path);
  }
  if (!overwritten.empty()) {
    --added_;
    ++replaced_;
  }
  return true;
}

// A value that was cut short, such as 2024-0, may have made its column STRING. Only reading all files again can tell.
void FolderComparison::NoteHalfWritten(const state::IngestedFile& earlier, const lake::FoundFile& file) {
  if (!earlier.sets_types || !change_.hashes->IsCutAt(file, earlier.content()[0].size)) return;
  const auto is_text = [](const Field& column) { return column.type.Contains(TypeId::kString); };
  if (earlier_.size() > 1 && std::ranges::none_of(state::ColumnsOfFiles(change_.before.value().ingested), is_text))
    return;
  change_.finishes_file = true;
  change_.rereads = change_.rereads || earlier_.size() > 1;
}

// The last row of a file that has grown may have been cut short, so its rows are replaced and not just added to.
void FolderComparison::Apply(const state::IngestedFile& earlier, const Disposition& disposition) {
  const lake::FoundFile* file = disposition.match.file;
  if (file != nullptr && file->path != earlier.path && !disposition.match.has_grown &&
      (disposition.is_renamed || file->path != earlier.seen_at))
    ++moved_;
  if (disposition.match.has_grown) ++replaced_;
  const bool is_read = file != nullptr && (change_.rereads || disposition.is_renamed || disposition.match.has_grown);
  if (!is_read && !disposition.is_replaced) {
    Keep(earlier, file);
    return;
  }
  change_.to_remove.push_back(earlier.path);
  if (!is_read) return;
  change_.superseded.emplace(file->path, earlier.path);
  const std::string& label = change_.to_take.emplace_back(*file).label =
      disposition.is_renamed ? file->path : earlier.path;
  change_.taken_before[label] = disposition.match.has_grown ? std::optional(earlier.path) : std::nullopt;
}

void FolderComparison::Keep(const state::IngestedFile& earlier, const lake::FoundFile* file) {
  state::IngestedFile& kept = change_.kept.emplace_back(earlier);
  kept.is_held = change_.holds_rows;
  kept.is_gone = file == nullptr &&
                 (earlier.is_gone || (!present_.contains(earlier.seen_at) && !broken_.contains(earlier.seen_at)));
  if (file == nullptr) return;
  kept.seen_at = file->path;
  kept.modified_micros = file->status.modified_micros;
  if (earlier.bytes == change_.hashes->BytesOf(*file) &&
      (!earlier.unpacked.empty() || !formats::IsNamedAsPacked(file->path)))
    return;
  state::IngestedFile repacked = change_.hashes->EntryFor(*file);
  kept.bytes = std::move(repacked.bytes);
  kept.unpacked = std::move(repacked.unpacked);
}

void FolderComparison::ReportRewritten(const std::vector<std::string>& paths) {
  if (paths.empty()) return;
  const std::string fault = formats::NameSomeFiles(paths[0], paths.size()) + " changed after being taken";
  if (change_.settings.modes.changed_files == ChangedFiles::kIgnore) {
    change_.warnings.push_back(fault + "; the view keeps the rows that it took.");
    return;
  }
  throw Error(
      {.code = ErrorCode::kDataAtRisk,
       .message = fault + ", and APPEND_ONLY removes no rows",
       .hint = fmt::format("To keep the old rows and add the new, give the file a name of its own. To keep only "
                           "the old, set the view's property '{0}' to 'IGNORE'. To take the new in their "
                           "place, set it to 'REPLACE', or for this once run {1}",
                           lake::kChangedFilesProperty, Forget("FILES " + QuoteString(paths[0])))});
}

void FolderComparison::RefuseLossOfHeldRows() const {
  const std::vector<state::IngestedFile> lost = FindSoleCopies();
  if (lost.empty()) return;
  throw Error({.code = ErrorCode::kDataAtRisk,
               .message = fmt::format("the view has the only copy of the rows of {}, which it took as APPEND_ONLY and "
                                      "would now discard",
                                      NameTakenFiles(lost)),
               .hint = "To keep them, set its property 'refresh_mode' to 'APPEND_ONLY'. To give them up, first run " +
                       Forget("MISSING FILES")});
}

std::string FolderComparison::Forget(std::string_view what) const { return ForgetStatement(change_.view_name(), what); }

std::string NameTakenFiles(const std::vector<state::IngestedFile>& files) {
  return formats::NameSomeFiles(files.front().path, files.size());
}

}  // namespace mlv::ingest
