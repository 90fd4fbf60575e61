#include "ingest/folder/recognition.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <set>

#include "base/cancellation.h"
#include "base/error_code.h"
#include "engine/engine.h"
#include "formats/input_files.h"
#include "lake/lake.h"

namespace mlv::ingest {
namespace {

using Content = std::vector<state::Digest>;

std::string_view FolderPart(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

/// Whether `path` could be an archived form of `origin`: the same name, perhaps compressed or with a suffix as in
/// a.csv.1, in the same folder or below it.
bool IsNamedAfter(std::string_view path, std::string_view origin) {
  if (path == origin || origin.empty() || !path.starts_with(FolderPart(origin))) return false;
  const std::string name = formats::PlainName(path);
  const std::string original = formats::PlainName(origin);
  if (name.starts_with(original))
    return name == original || std::isalnum(static_cast<unsigned char>(name[original.size()])) == 0;
  // The archive of a.csv may be a.zip.
  return formats::IsNamedAsPacked(path) && name == original.substr(0, original.rfind('.'));
}

/// An index of items by path. It finds those that a given path IsNamedAfter, without comparing all pairs.
template <typename Item>
class NameIndex {
 public:
  void Add(const std::string& path, Item item) { items_[KeyOf(FolderPart(path), path)].emplace_back(path, item); }

  std::vector<Item> OriginsOf(std::string_view path) const {
    std::vector<Item> origins;
    for (size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1)) {
      const auto found = items_.find(KeyOf(path.substr(0, end + 1), path));
      if (found == items_.end()) continue;
      for (const auto& [origin, item] : found->second) {
        if (IsNamedAfter(path, origin)) origins.push_back(item);
      }
    }
    return origins;
  }

 private:
  // Compression and suffixes leave a name as it is up to its first dot.
  static std::string KeyOf(std::string_view folder, std::string_view path) {
    const std::string name = formats::PlainName(path);
    return std::string(folder) + name.substr(0, name.find('.'));
  }

  std::map<std::string, std::vector<std::pair<std::string, Item>>> items_;
};

class Recognizer {
 public:
  Recognizer(lake::Lake& lake, FileHashes& hashes, std::span<const state::IngestedFile> earlier,
             const RecognitionRules& rules)
      : lake_(lake), hashes_(hashes), earlier_(earlier), rules_(rules) {}

  Recognition Run(std::span<const lake::FoundFile> files) && {
    result_.matches.resize(earlier_.size());
    FindUnmoved(files);
    FindMoved();
    FindCopies();
    FindArchives();
    if (rules_.sees_all_files && rules_.repeated_files != RepeatedFiles::kNew) FindSimilarNames(files);
    result_.new_files = std::move(open_);
    return std::move(result_);
  }

 private:
  /// An earlier file whose content a file has, or begins with.
  struct Candidate {
    size_t index = 0;
    bool has_grown = false;
  };

  /// Removes from `open_` each file for which `resolve` returns true.
  template <typename Resolve>
  void ResolveEach(const Resolve& resolve) {
    std::vector<const lake::FoundFile*> rest;
    for (const lake::FoundFile* file : open_) {
      ThrowIfCancelled();
      if (!resolve(*file)) rest.push_back(file);
    }
    open_ = std::move(rest);
  }

  // A move within a cloud gives a new time, and two deliveries there may share a second.
  static bool HasSameTime(const lake::FoundFile& file, const state::IngestedFile& earlier) {
    return earlier.modified_micros != 0 && earlier.modified_micros == file.status.modified_micros &&
           (file.place.IsLocal() || file.path == earlier.seen_at);
  }

  bool IsInItsPlace(const lake::FoundFile& file, const state::IngestedFile& earlier) const {
    return file.path == earlier.seen_at && (!earlier.is_gone || rules_.trusts_names);
  }

  // This is all that most refreshes need, and the cache of hashes answers it.
  void FindUnmoved(std::span<const lake::FoundFile> files) {
    std::multimap<std::string_view, size_t> by_path;
    for (size_t index = 0; index < earlier_.size(); ++index) by_path.emplace(earlier_[index].seen_at, index);
    for (const lake::FoundFile& file : files) {
      const auto [first, end] = by_path.equal_range(file.path);
      const auto found = std::find_if(first, end, [&](const auto& item) {
        const state::IngestedFile& earlier = earlier_[item.second];
        return IsInItsPlace(file, earlier) && earlier.bytes.size == file.status.size &&
               earlier.bytes == hashes_.BytesOf(file);
      });
      if (found == end) {
        open_.push_back(&file);
      } else {
        result_.matches[found->second].file = &file;
      }
    }
  }

  void FindMoved() {
    if (open_.empty()) return;
    FindCandidates();
    const auto is_named_after = [](const lake::FoundFile& file, const state::IngestedFile& earlier) {
      return !earlier.is_gone && IsNamedAfter(file.path, earlier.seen_at);
    };
    // The surest evidence goes first, since one earlier file accounts for one file only.
    Match(
        [&](const lake::FoundFile& file, const Candidate& other) { return IsInItsPlace(file, earlier_[other.index]); });
    Match([&](const lake::FoundFile& file, const Candidate& other) {
      return !other.has_grown && HasSameTime(file, earlier_[other.index]);
    });
    Match([&](const lake::FoundFile& file, const Candidate& other) {
      return !other.has_grown && is_named_after(file, earlier_[other.index]);
    });
    Match([&](const lake::FoundFile& file, const Candidate& other) {
      return is_named_after(file, earlier_[other.index]);
    });
    if (rules_.repeated_files == RepeatedFiles::kNew) return;

    const auto shares_rows = [&](const lake::FoundFile& file, const Candidate& other) {
      return HasRows(file, earlier_[other.index].content());
    };
    if (rules_.repeated_files == RepeatedFiles::kMoved) {
      Match([&](const lake::FoundFile& file, const Candidate& other) {
        return !other.has_grown && shares_rows(file, other);
      });
      Match(shares_rows);
      return;
    }
    ResolveEach([&](const lake::FoundFile& file) {
      const std::optional<Candidate> other = FindCandidate(file, shares_rows);
      return other && AddAmbiguity(other->has_grown ? Ambiguity::Kind::kMoreContent : Ambiguity::Kind::kSameContent,
                                   file, earlier_[other->index].seen_at);
    });
  }

  void FindCandidates() {
    std::set<int64_t> sizes;
    for (size_t index = 0; index < earlier_.size(); ++index) {
      if (result_.matches[index].file != nullptr) continue;
      const Content content = earlier_[index].content();
      missing_[content].push_back(index);
      if (content.size() == 1) sizes.insert(content[0].size);
    }
    if (missing_.empty()) return;
    for (const lake::FoundFile* file : open_) {
      ThrowIfCancelled();
      // An entry that does not tell what a compressed file held still has its bytes.
      std::vector<Content> keys{hashes_.ContentOf(*file), {hashes_.BytesOf(*file)}};
      const size_t equal_keys = keys.size();
      const Content prefixes = hashes_.PrefixesOf(*file, sizes);
      for (const state::Digest& prefix : prefixes | std::views::reverse) keys.push_back({prefix});
      for (size_t key = 0; key < keys.size(); ++key) {
        if (const auto found = missing_.find(keys[key]); found != missing_.end())
          candidates_[file].emplace_back(&found->second, key >= equal_keys);
      }
    }
  }

  template <typename Accept>
  std::optional<Candidate> FindCandidate(const lake::FoundFile& file, const Accept& accept) {
    for (const auto& [indexes, has_grown] : candidates_[&file]) {
      for (const size_t index : *indexes) {
        const Candidate candidate{.index = index, .has_grown = has_grown};
        if (result_.matches[index].file == nullptr && accept(file, candidate)) return candidate;
      }
    }
    return std::nullopt;
  }

  template <typename Accept>
  void Match(const Accept& accept) {
    ResolveEach([&](const lake::FoundFile& file) {
      const std::optional<Candidate> other = FindCandidate(file, accept);
      if (other) result_.matches[other->index] = {.file = &file, .has_grown = other->has_grown};
      return other.has_value();
    });
  }

  /// Whether `prefix`, which the file starts with, has any row. Every file starts with its header, so a match with a
  /// file that had nothing else means nothing.
  bool HasRows(const lake::FoundFile& file, const Content& prefix) {
    constexpr int64_t kLargestWithoutRows = int64_t{256} << 10U;
    if (prefix.size() > 1 || prefix[0].size > kLargestWithoutRows) return true;
    const auto [known, is_new] = has_rows_.try_emplace(prefix[0], true);
    if (!is_new) return known->second;
    formats::InputRequest request = rules_.reading;
    const bool is_whole = prefix[0] == hashes_.BytesOf(file);
    request.files = is_whole ? hashes_.InputsOf({&file, 1}) : std::vector{hashes_.CopyPrefix(file, prefix[0].size)};
    request.columns = formats::ColumnRule::kGrow;
    try {
      const plan::PlanPtr rows = formats::InspectInput(lake_.database(), request).rows;
      known->second = !lake_.engine().Collect({.plan = plan::MakeLimit(rows, 1)}).empty();
    } catch (const Error& error) {
      // A prefix that cannot be read counts as having rows.
      if (error.code() == ErrorCode::kCancelled) throw;
    }
    return known->second;
  }

  // A file that is compressed or copied for the archive may stay beside its copy, for a moment or for good.
  void FindCopies() {
    if (open_.empty()) return;
    NameIndex<std::pair<const lake::FoundFile*, bool>> originals;
    for (const FileMatch& match : result_.matches) {
      if (match.file != nullptr) originals.Add(match.file->path, {match.file, true});
    }
    const auto originals_first = [](const lake::FoundFile* file) {
      return std::pair(formats::IsNamedAsPacked(file->path), std::ranges::count(file->path, '/'));
    };
    std::ranges::stable_sort(open_, {}, originals_first);
    ResolveEach([&](const lake::FoundFile& file) {
      for (const auto& [original, is_taken] : originals.OriginsOf(file.path)) {
        if (ResolveAsCopy(file, *original, is_taken)) return true;
      }
      originals.Add(file.path, {&file, false});
      return false;
    });
    // Sorting the pointers restores the order in which the files were given.
    std::ranges::sort(open_);
  }

  bool ResolveAsCopy(const lake::FoundFile& file, const lake::FoundFile& original, bool is_taken) {
    const bool is_packed = formats::IsNamedAsPacked(file.path);
    // Equal files that arrive together, as in a folder for each day, are separate deliveries.
    if (!is_taken && (!is_packed || hashes_.BytesOf(file) == hashes_.BytesOf(original))) return false;
    const Content content = hashes_.ContentOf(file);
    if (content == hashes_.ContentOf(original)) {
      const bool was_compressed = is_packed && hashes_.BytesOf(file) != hashes_.BytesOf(original);
      if (was_compressed || HasSameTime(file, hashes_.EntryFor(original))) return AddCopy(file);
    } else if (!is_packed || hashes_.PrefixesOf(original, {content[0].size}) != content) {
      return false;
    }
    return HasRows(file, content) && ResolveByRule(file, original.path);
  }

  // Several files may be put into one archive, or come out of one.
  void FindArchives() {
    const auto is_archive = [&](const lake::FoundFile* file) {
      return formats::IsNamedAsPacked(file->path) && hashes_.ContentOf(*file).size() > 1;
    };
    const bool has_archives = std::ranges::any_of(open_, is_archive);
    std::map<state::Digest, std::string> members;
    std::map<state::Digest, std::string> loose;
    for (const state::IngestedFile& earlier : earlier_) {
      if (earlier.unpacked.size() <= 1 && !has_archives) continue;
      for (const state::Digest& part : earlier.content())
        (earlier.unpacked.size() > 1 ? members : loose).emplace(part, earlier.seen_at);
    }
    if (!has_archives && members.empty()) return;
    ResolveEach([&](const lake::FoundFile& file) {
      const Content content = hashes_.ContentOf(file);
      if (content.size() > 1) return false;
      const auto archive = members.find(content[0]);
      if (archive != members.end() && HasRows(file, content) && ResolveByRule(file, archive->second)) return true;
      loose.emplace(content[0], file.path);
      return false;
    });
    ResolveEach([&](const lake::FoundFile& file) {
      const Content content = hashes_.ContentOf(file);
      const auto is_loose = [&](const state::Digest& part) { return loose.contains(part); };
      const auto known = std::ranges::find_if(content, is_loose);
      if (content.size() == 1 || known == content.end()) return false;
      if (std::ranges::all_of(content, is_loose)) return AddCopy(file);
      return rules_.repeated_files != RepeatedFiles::kNew &&
             AddAmbiguity(Ambiguity::Kind::kOverlap, file, loose.at(*known));
    });
  }

  // A file may have been corrected on its way to the archive, or have grown in a way that rewrites it, as Parquet does.
  void FindSimilarNames(std::span<const lake::FoundFile> files) {
    if (open_.empty() || missing_.empty()) return;
    std::set<std::string_view> present;
    for (const lake::FoundFile& file : files) present.insert(file.path);
    NameIndex<const state::IngestedFile*> vanished;
    for (size_t index = 0; index < earlier_.size(); ++index) {
      const state::IngestedFile& earlier = earlier_[index];
      if (result_.matches[index].file == nullptr && !earlier.is_gone && !present.contains(earlier.seen_at))
        vanished.Add(earlier.seen_at, &earlier);
    }
    ResolveEach([&](const lake::FoundFile& file) {
      const std::vector<const state::IngestedFile*> origins = vanished.OriginsOf(file.path);
      return !origins.empty() && AddAmbiguity(Ambiguity::Kind::kSameName, file, origins[0]->seen_at);
    });
  }

  // These three return true if the file is now accounted for.

  bool ResolveByRule(const lake::FoundFile& file, const std::string& original) {
    if (rules_.repeated_files == RepeatedFiles::kNew) return false;
    return rules_.repeated_files == RepeatedFiles::kMoved ? AddCopy(file)
                                                          : AddAmbiguity(Ambiguity::Kind::kCopy, file, original);
  }

  bool AddCopy(const lake::FoundFile& file) {
    result_.copies.push_back(&file);
    return true;
  }

  bool AddAmbiguity(Ambiguity::Kind kind, const lake::FoundFile& file, const std::string& other) {
    result_.ambiguities.push_back({.kind = kind, .file = &file, .other = other});
    return true;
  }

  lake::Lake& lake_;
  FileHashes& hashes_;
  std::span<const state::IngestedFile> earlier_;
  const RecognitionRules& rules_;
  Recognition result_;
  /// The files that nothing has accounted for so far.
  std::vector<const lake::FoundFile*> open_;
  /// The indexes of the earlier files that were not found unchanged at their path, by content.
  std::map<Content, std::vector<size_t>> missing_;
  /// For each file, the entries of `missing_` whose content it has, followed (with true) by those that it begins with.
  std::map<const lake::FoundFile*, std::vector<std::pair<const std::vector<size_t>*, bool>>> candidates_;
  std::map<state::Digest, bool> has_rows_;
};

}  // namespace

std::string Ambiguity::Describe() const {
  std::string earlier = "a file that was taken before";
  if (!other.empty())
    earlier = other == file->path ? "an earlier file of that name" : other + ", which was taken before";
  switch (kind) {
    case Kind::kSameContent:
      return fmt::format("{} has the same content as {}", file->label, earlier);
    case Kind::kMoreContent:
      return fmt::format("{} begins with all the content of {}", file->label, earlier);
    case Kind::kSameName:
      return fmt::format("{} has other content than {} and has gone, but is named like it", file->label, earlier);
    case Kind::kCopy:
      return fmt::format("all the content of {} is also in {}", file->label, other);
    case Kind::kOverlap:
      return fmt::format("the archive {} holds new files, and also the content of {}", file->label, other);
  }
  ThrowInternal("unknown kind of doubt");
}

Recognition RecognizeFiles(lake::Lake& lake, FileHashes& hashes, std::span<const state::IngestedFile> earlier,
                           std::span<const lake::FoundFile> files, const RecognitionRules& rules) {
  return Recognizer(lake, hashes, earlier, rules).Run(files);
}

}  // namespace mlv::ingest
