#include "ingest/folder/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error_code.h"
#include "base/text.h"
#include "formats/input_files.h"
#include "ingest/folder/recognition.h"
#include "state/ingested_rows.h"

namespace mlv::ingest {
namespace {

std::string SetRepeatedFiles(std::string_view value) {
  return fmt::format("set the view's property '{}' to '{}'", lake::kRepeatedFilesProperty, value);
}

Recognition Recognize(lake::Lake& lake, const ViewFolder& folder, std::span<const state::IngestedFile> earlier,
                      std::span<const lake::FoundFile> files) {
  const FolderSettings& settings = folder.settings;
  RecognitionRules rules{.repeated_files = settings.modes.repeated_files,
                         .trusts_names = settings.modes.changed_files != ChangedFiles::kFail,
                         .reading = {.options = settings.options, .declared = settings.declared}};
  if (folder.before) rules.reading.known = state::ColumnsOfFiles(folder.before->ingested);
  return RecognizeFiles(lake, *folder.hashes, earlier, files, rules);
}

class FolderComparison {
 public:
  FolderComparison(lake::Lake& lake, const ViewFolder& folder, const PresentFiles& present, ComparisonRules rules)
      : lake_(lake),
        folder_(folder),
        rules_(rules),
        result_{.files = {.set_aside = present.broken}, .rereads = rules.rereads},
        files_(present.sound) {
    if (folder.before) earlier_ = folder.before->files;
    for (const lake::FoundFile& file : files_) present_.insert(file.path);
    for (const state::BadFile& file : present.broken) broken_.insert(file.path);
  }

  Comparison Run() && {
    if (rules_.mode == FolderMode::kAppendOnly) {
      Append();
    } else {
      Mirror();
    }
    std::ranges::sort(result_.files.to_take, {}, &lake::FoundFile::label);
    result_.counts = CountFiles();
    return std::move(result_);
  }

 private:
  /// What becomes of the rows of an earlier file.
  struct Disposition {
    /// Where the file is now.
    FileMatch match;
    /// Whether the rows get their file's present path as their __filepath__.
    bool is_renamed = false;
    /// Whether another file's rows replace them.
    bool is_replaced = false;
  };

  void Append();
  void Mirror();
  std::string CountFiles() const;
  /// Throws kDataAtRisk if there are ambiguities, and warns of the files that add no rows.
  void Accept(const Recognition& recognition);
  void AddNewFiles(const std::vector<const lake::FoundFile*>& files);
  /// Makes a path available as the __filepath__ of a new file. Returns false if the rows of a file that is gone have
  /// it, and may not be replaced.
  bool FreeName(const std::string& path);
  void NoteHalfWritten(const state::IngestedFile& earlier, const lake::FoundFile& file);
  void Apply(const state::IngestedFile& earlier, const Disposition& disposition);
  void Keep(const state::IngestedFile& earlier, const lake::FoundFile* file);
  void ReportRewritten(const std::vector<std::string>& paths);
  void RefuseLossOfHeldRows() const;
  std::string Forget(std::string_view what) const;
  bool MayReplace() const { return folder_.settings.modes.changed_files == ChangedFiles::kReplace; }

  lake::Lake& lake_;
  const ViewFolder& folder_;
  ComparisonRules rules_;
  Comparison result_;
  std::span<const lake::FoundFile> files_;
  std::set<std::string_view> present_;
  /// The files that are there, but cannot be unpacked and so are not in `files_`.
  std::set<std::string> broken_;
  std::span<const state::IngestedFile> earlier_;
  /// The disposition of each file in `earlier_`.
  std::vector<Disposition> dispositions_;
  /// Indexes into `earlier_`: by the __filepath__ of the rows, and for files that have just vanished, by where they
  /// were.
  std::map<std::string_view, size_t> by_name_;
  std::map<std::string_view, size_t> by_last_place_;

  int64_t added_ = 0;
  int64_t replaced_ = 0;
  int64_t deleted_ = 0;
  int64_t moved_ = 0;
};

void FolderComparison::Append() {
  const Recognition recognition = Recognize(lake_, folder_, earlier_, files_);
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
  if (!result_.rereads || result_.files.kept.empty()) return;
  if (!rules_.has_rows) {
    throw Error({.code = ErrorCode::kDataAtRisk,
                 .message = fmt::format("the view's copy of its files is damaged, and {} cannot be read again",
                                        NameTakenFiles(result_.files.kept)),
                 .hint = "Nothing was changed. Bring back those files, or _mlv_taken in the view's folder. Or copy the "
                         "rows that you need to a table, and give them up with: " +
                         Forget("MISSING FILES")});
  }
  result_.files.warnings.push_back(fmt::format(
      "The rows of {} stay as they were read, since the view no longer finds that content. To remove them: {}",
      NameTakenFiles(result_.files.kept), Forget("MISSING FILES")));
}

void FolderComparison::Mirror() {
  RefuseLossOfHeldRows();
  const Recognition recognition = Recognize(lake_, folder_, {}, files_);
  Accept(recognition);
  std::map<std::string_view, const state::IngestedFile*> unseen;
  for (const state::IngestedFile& earlier : earlier_) unseen.emplace(earlier.path, &earlier);
  std::vector<std::pair<const state::IngestedFile*, const lake::FoundFile*>> unchanged;
  for (const lake::FoundFile* file : recognition.new_files) {
    const auto found = unseen.extract(file->path);
    const state::IngestedFile* earlier = found ? found.mapped() : nullptr;
    if (earlier != nullptr && earlier->bytes.size == file->status.size &&
        earlier->bytes == folder_.hashes->BytesOf(*file)) {
      unchanged.emplace_back(earlier, file);
      continue;
    }
    result_.files.to_take.push_back(*file);
    ++(earlier != nullptr ? replaced_ : added_);
    if (earlier == nullptr) continue;
    result_.files.to_remove.push_back(earlier->path);
    result_.files.superseded.emplace(file->path, earlier->path);
    if (earlier->sets_types && folder_.hashes->PrefixesOf(*file, {earlier->content()[0].size}) == earlier->content())
      NoteHalfWritten(*earlier, *file);
  }
  for (const std::string& path : broken_) {
    if (const auto found = unseen.extract(path)) Keep(*found.mapped(), nullptr);
  }
  for (const auto& [path, earlier] : unseen) result_.files.to_remove.emplace_back(path);
  deleted_ = std::ssize(unseen);
  result_.rereads = result_.rereads || (rules_.mode == FolderMode::kFull && !result_.files.empty());
  for (const auto& [earlier, file] : unchanged) Apply(*earlier, {.match = {.file = file}});
  std::ranges::sort(result_.files.kept, {}, &state::IngestedFile::path);
}

std::string FolderComparison::CountFiles() const {
  std::vector<std::string> parts;
  const auto add = [&](int64_t count, std::string_view noun) {
    if (count > 0) parts.push_back(Counted(count, noun));
  };
  add(added_, "new file");
  add(replaced_, "changed file");
  add(deleted_, "deleted file");
  if (moved_ > 0) parts.push_back(Counted(moved_, "file") + " taken before under another name");
  return fmt::format("{}", fmt::join(parts, ", "));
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
    if (folder_.hashes->IsNew(*copy)) skipped.push_back(copy);
  }
  for (size_t index = 0; index < recognition.matches.size(); ++index) {
    const FileMatch& match = recognition.matches[index];
    if (match.file != nullptr && !match.has_grown && match.file->path != earlier_[index].seen_at)
      skipped.push_back(match.file);
  }
  if (skipped.empty()) return;
  result_.files.warnings.push_back(fmt::format("Skipped {}, whose rows were taken under another name.",
                                               formats::NameSomeFiles(skipped[0]->path, skipped.size())));
}

void FolderComparison::AddNewFiles(const std::vector<const lake::FoundFile*>& files) {
  std::vector<std::string> rewritten;
  for (const lake::FoundFile* file : files) {
    if (FreeName(file->path)) {
      result_.files.to_take.push_back(*file);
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
    result_.files.superseded.emplace(path, earlier_[index].path);
  }
  if (!overwritten.empty()) {
    --added_;
    ++replaced_;
  }
  return true;
}

// A value that was cut short, such as 2024-0, may have made its column STRING. Only reading all files again can tell.
void FolderComparison::NoteHalfWritten(const state::IngestedFile& earlier, const lake::FoundFile& file) {
  if (!earlier.sets_types || !folder_.hashes->IsCutAt(file, earlier.content()[0].size)) return;
  const auto is_text = [](const Field& column) { return column.type.Contains(TypeId::kString); };
  if (earlier_.size() > 1 && std::ranges::none_of(state::ColumnsOfFiles(folder_.before.value().ingested), is_text))
    return;
  result_.finishes_file = true;
  result_.rereads = result_.rereads || earlier_.size() > 1;
}

// The last row of a file that has grown may have been cut short, so its rows are replaced and not just added to.
void FolderComparison::Apply(const state::IngestedFile& earlier, const Disposition& disposition) {
  const lake::FoundFile* file = disposition.match.file;
  if (file != nullptr && file->path != earlier.path && !disposition.match.has_grown &&
      (disposition.is_renamed || file->path != earlier.seen_at))
    ++moved_;
  if (disposition.match.has_grown) ++replaced_;
  const bool is_read = file != nullptr && (result_.rereads || disposition.is_renamed || disposition.match.has_grown);
  if (!is_read && !disposition.is_replaced) {
    Keep(earlier, file);
    return;
  }
  result_.files.to_remove.push_back(earlier.path);
  if (!is_read) return;
  result_.files.superseded.emplace(file->path, earlier.path);
  const std::string& label = result_.files.to_take.emplace_back(*file).label =
      disposition.is_renamed ? file->path : earlier.path;
  result_.files.taken_before[label] = disposition.match.has_grown ? std::optional(earlier.path) : std::nullopt;
}

void FolderComparison::Keep(const state::IngestedFile& earlier, const lake::FoundFile* file) {
  state::IngestedFile& kept = result_.files.kept.emplace_back(earlier);
  kept.is_held = rules_.mode == FolderMode::kAppendOnly;
  kept.is_gone = file == nullptr &&
                 (earlier.is_gone || (!present_.contains(earlier.seen_at) && !broken_.contains(earlier.seen_at)));
  if (file == nullptr) return;
  kept.seen_at = file->path;
  kept.modified_micros = file->status.modified_micros;
  if (earlier.bytes == folder_.hashes->BytesOf(*file) &&
      (!earlier.unpacked.empty() || !formats::IsNamedAsPacked(file->path)))
    return;
  state::IngestedFile repacked = folder_.hashes->EntryFor(*file);
  kept.bytes = std::move(repacked.bytes);
  kept.unpacked = std::move(repacked.unpacked);
}

void FolderComparison::ReportRewritten(const std::vector<std::string>& paths) {
  if (paths.empty()) return;
  const std::string fault = formats::NameSomeFiles(paths[0], paths.size()) + " changed after being taken";
  if (folder_.settings.modes.changed_files == ChangedFiles::kIgnore) {
    result_.files.warnings.push_back(fault + "; the view keeps the rows that it took.");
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
  const std::vector<state::IngestedFile> lost = FindMissingHeld(lake_, folder_, files_);
  if (lost.empty()) return;
  throw Error({.code = ErrorCode::kDataAtRisk,
               .message = fmt::format("the view has the only copy of the rows of {}, which it took as APPEND_ONLY and "
                                      "would now discard",
                                      NameTakenFiles(lost)),
               .hint = "To keep them, set its property 'refresh_mode' to 'APPEND_ONLY'. To give them up, first run " +
                       Forget("MISSING FILES")});
}

std::string FolderComparison::Forget(std::string_view what) const { return ForgetStatement(folder_.view_name(), what); }

}  // namespace

Comparison CompareFiles(lake::Lake& lake, const ViewFolder& folder, const PresentFiles& present,
                        ComparisonRules rules) {
  return FolderComparison(lake, folder, present, rules).Run();
}

std::vector<state::IngestedFile> FindMissing(lake::Lake& lake, const ViewFolder& folder,
                                             std::span<const lake::FoundFile> files) {
  const std::vector<state::IngestedFile>& earlier = folder.before.value().files;
  const Recognition recognition = Recognize(lake, folder, earlier, files);
  std::vector<state::IngestedFile> missing;
  for (size_t index = 0; index < earlier.size(); ++index) {
    if (recognition.matches[index].file == nullptr) missing.push_back(earlier[index]);
  }
  return missing;
}

std::vector<state::IngestedFile> FindMissingHeld(lake::Lake& lake, const ViewFolder& folder,
                                                 std::span<const lake::FoundFile> files) {
  if (!folder.before || std::ranges::none_of(folder.before->files, &state::IngestedFile::is_held)) return {};
  std::vector<state::IngestedFile> missing = FindMissing(lake, folder, files);
  std::erase_if(missing, [](const state::IngestedFile& file) { return !file.is_held; });
  return missing;
}

std::string NameTakenFiles(const std::vector<state::IngestedFile>& files) {
  return formats::NameSomeFiles(files.front().path, files.size());
}

}  // namespace mlv::ingest
