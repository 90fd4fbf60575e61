#include "ingest/folder/file_hashes.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <memory>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "formats/files/encoding.h"
#include "formats/files/unpack.h"
#include "formats/input_files.h"
#include "lake/hashes.h"

namespace mlv::ingest {
namespace {

/// Returns text that changes whenever the file does. It is empty for a file that changed so recently that it could
/// change again within the same tick of its times.
std::string StampOf(const storage::FileStatus& status) {
  if (!status.tag.empty()) return status.tag;
  const bool has_whole_seconds = status.changed_micros % kMicrosPerSecond == 0;
  const int64_t tick = has_whole_seconds ? 2 * kMicrosPerSecond : 20 * kMicrosPerMilli;
  if (status.changed_micros > NowMicros() - tick) return {};
  return fmt::format("{} {}", status.modified_micros, status.changed_micros);
}

/// Computes XXH3-128. Tables recognise the files that they have loaded by this hash, so it must never change.
class ContentHasher {
 public:
  ContentHasher() { XXH3_128bits_reset(state_.get()); }

  void Add(std::string_view bytes) { XXH3_128bits_update(state_.get(), bytes.data(), bytes.size()); }
  /// Returns the hash of what was added, followed by `ending`.
  std::string Hash(std::string_view ending = "") const {
    ContentHasher whole;
    XXH3_copyState(whole.state_.get(), state_.get());
    whole.Add(ending);
    const XXH128_hash_t hash = XXH3_128bits_digest(whole.state_.get());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(), XXH3_freeState};
};

/// Hashes the first `size` bytes of a file. Throws kPathNotFound.
std::string HashContent(const storage::Place& file, int64_t size) {
  constexpr int64_t kChunkBytes = int64_t{4} << 20U;
  ContentHasher hasher;
  for (int64_t offset = 0; offset < size; offset += kChunkBytes) {
    const std::optional<std::string> bytes =
        file.store().ReadRange(file.path(), offset, std::min(kChunkBytes, size - offset));
    if (!bytes) throw Error(ErrorCode::kPathNotFound, file.path() + " was deleted while it was being read");
    hasher.Add(*bytes);
    if (std::ssize(*bytes) < kChunkBytes) break;
  }
  return hasher.Hash();
}

/// Hashes ever longer prefixes of one file in a single pass.
class PrefixHasher {
 public:
  explicit PrefixHasher(const formats::DataFile& file) : bytes_(file) {}

  std::string_view text() const { return bytes_.view(); }

  state::Digest UpTo(size_t size, std::string_view ending = "") {
    constexpr size_t kBlockBytes = size_t{4} << 20U;
    while (hashed_ < size) {
      const size_t count = std::min(size - hashed_, kBlockBytes - hashed_ % kBlockBytes);
      hasher_.Add(text().substr(hashed_, count));
      hashed_ += count;
      if (hashed_ % kBlockBytes == 0) bytes_.Release(hashed_);
    }
    return {.size = static_cast<int64_t>(size + ending.size()), .hash = hasher_.Hash(ending)};
  }

 private:
  formats::FileBytes bytes_;
  ContentHasher hasher_;
  size_t hashed_ = 0;
};

bool EndsLine(char byte) { return byte == '\n' || byte == '\r'; }

/// Finds ASCII characters in text that has not been decoded, where each may take up several bytes.
class EncodedText {
 public:
  explicit EncodedText(std::string_view bytes) : bytes_(bytes) {
    const std::string encoding = formats::UnicodeEncodingOf(bytes);
    if (encoding.starts_with("UTF-16")) width_ = 2;
    if (encoding.starts_with("UTF-32")) width_ = 4;
    low_byte_ = encoding.ends_with("BE") ? width_ - 1 : 0;
  }

  /// A JSON array grows before its closing bracket. If the text is one that may have had `size` bytes, this returns the
  /// bracket with the blanks around it, which were then the last of those bytes. Otherwise it returns "".
  std::string_view MovedEnding(size_t size) const {
    const size_t end = BeforeBlanks(bytes_.size());
    if (Before(end) != ']') return "";
    const std::string_view ending = bytes_.substr(BeforeBlanks(end - width_));
    if (size <= ending.size() || size >= bytes_.size()) return "";
    size_t next = size - ending.size();
    if (Before(next) != '}') return "";
    while (IsBlank(At(next))) next += width_;
    return At(next) == ',' ? ending : "";
  }

  bool IsAtLineBreak(size_t offset) const { return EndsLine(Before(offset)) || EndsLine(At(offset)); }

 private:
  static bool IsBlank(char character) { return character == ' ' || character == '\t' || EndsLine(character); }

  /// Returns zero where no character starts, and for one that needs more than a byte.
  char At(size_t offset) const {
    if (offset % width_ != 0 || offset + width_ > bytes_.size()) return 0;
    const std::string_view unit = bytes_.substr(offset, width_);
    return std::ranges::count(unit, '\0') + 1 == std::ssize(unit) ? unit[low_byte_] : '\0';
  }
  char Before(size_t offset) const { return offset < width_ ? '\0' : At(offset - width_); }

  size_t BeforeBlanks(size_t offset) const {
    while (IsBlank(Before(offset))) offset -= width_;
    return offset;
  }

  std::string_view bytes_;
  size_t width_ = 1;
  size_t low_byte_ = 0;
};

}  // namespace

FileHashes::FileHashes(duck::Database& database, formats::InputRequest reading, std::optional<storage::Place> cache)
    : reading_(std::move(reading)), inspection_(database, reading_, &reading_.options), cache_(std::move(cache)) {
  if (!cache_) return;
  try {
    for (state::IngestedFile& file : state::DecodeIngestedFiles(cache_->Read().value_or("[]"), cache_->path())) {
      cached_[file.path] = std::move(file);
    }
  } catch (const Error&) {
    cached_.clear();
  }
}

FileHashes::Known& FileHashes::Find(const lake::FoundFile& file) {
  if (const auto known = used_.find(file.path); known != used_.end()) return known->second;
  const std::string stamp = StampOf(file.status);
  const auto cached = cached_.find(file.path);
  if (cached != cached_.end() && !stamp.empty() && cached->second.stamp == stamp &&
      cached->second.bytes.size == file.status.size) {
    const bool has_content = !cached->second.unpacked.empty() || !(formats::IsNamedAsPacked(file.path) ||
                                                                   formats::IsWorkbook(file.label, reading_.options));
    return used_[file.path] = {.entry = cached->second, .has_content = has_content};
  }
  const storage::Place local = storage::Place::Parse(copies_.PathsOf({&file, 1}).front());
  state::Digest bytes{.size = file.status.size, .hash = HashContent(local, file.status.size)};
  // Each sheet of a workbook counts as a file of its own.
  if (!reading_.options.sheet.empty()) bytes.hash = lake::HashText(bytes.hash + ToLower(reading_.options.sheet));
  has_new_ = true;
  return used_[file.path] = {.entry = {.path = file.path, .bytes = std::move(bytes), .stamp = stamp}};
}

const state::Digest& FileHashes::BytesOf(const lake::FoundFile& file) { return Find(file).entry.bytes; }

state::IngestedFile FileHashes::EntryFor(const lake::FoundFile& file) {
  Known& known = Find(file);
  if (!known.has_content) {
    for (const formats::DataFile& part : PartsOf(file)) {
      if (part.path == copies_.PathsOf({&file, 1}).front()) continue;
      PrefixHasher hasher(part);
      known.entry.unpacked.push_back(hasher.UpTo(hasher.text().size()));
    }
    known.has_content = has_new_ = true;
  }
  return {.path = file.label,
          .bytes = known.entry.bytes,
          .unpacked = known.entry.unpacked,
          .seen_at = file.path,
          .modified_micros = file.status.modified_micros};
}

const std::vector<formats::DataFile>& FileHashes::PartsOf(const lake::FoundFile& file) {
  if (const auto known = parts_.find(file.path); known != parts_.end()) return known->second;
  const formats::DataFile packed{.path = copies_.PathsOf({&file, 1}).front(), .name = file.label, .label = file.label};
  return parts_.emplace(file.path, formats::Unpack(inspection_, packed)).first->second;
}

std::vector<state::Digest> FileHashes::PrefixesOf(const lake::FoundFile& file, const std::set<int64_t>& sizes) {
  const std::vector<state::Digest> content = ContentOf(file);
  if (content.size() != 1 || sizes.empty() || *sizes.begin() >= content[0].size) return {};
  PrefixHasher hasher(PartsOf(file).front());
  const EncodedText text(hasher.text());
  // The hasher cannot go back, and a prefix with a moved ending may stop before a shorter one without.
  std::multimap<size_t, std::string_view> endings;
  for (const int64_t size : sizes) {
    if (size >= std::ssize(hasher.text())) break;
    const std::string_view ending = text.MovedEnding(static_cast<size_t>(size));
    endings.emplace(static_cast<size_t>(size) - ending.size(), ending);
  }
  std::vector<state::Digest> prefixes;
  prefixes.reserve(endings.size());
  for (const auto& [cut, ending] : endings) prefixes.push_back(hasher.UpTo(cut, ending));
  std::ranges::sort(prefixes);
  return prefixes;
}

std::optional<state::Digest> FileHashes::FindPrefix(const lake::FoundFile& file, const std::set<std::string>& hashes) {
  if (hashes.empty() || PartsOf(file).size() != 1) return std::nullopt;
  PrefixHasher hasher(PartsOf(file).front());
  const std::string_view text = hasher.text();
  std::optional<state::Digest> longest;
  for (size_t size = 1; size < text.size(); ++size) {
    if (!EndsLine(text[size - 1]) && !EndsLine(text[size])) continue;
    if (state::Digest prefix = hasher.UpTo(size); hashes.contains(prefix.hash)) longest = std::move(prefix);
  }
  return longest;
}

bool FileHashes::IsCutAt(const lake::FoundFile& file, int64_t size) {
  const formats::FileBytes bytes(PartsOf(file).front());
  if (size == 0 || size >= std::ssize(bytes.view())) return false;
  const EncodedText text(bytes.view());
  return text.MovedEnding(static_cast<size_t>(size)).empty() && !text.IsAtLineBreak(static_cast<size_t>(size));
}

formats::InputPath FileHashes::CopyPrefix(const lake::FoundFile& file, int64_t size) {
  const formats::FileBytes bytes(PartsOf(file).front());
  const std::string_view ending = EncodedText(bytes.view()).MovedEnding(static_cast<size_t>(size));
  const auto copy = [&](const formats::ByteSink& sink) {
    sink(bytes.view().substr(0, static_cast<size_t>(size) - ending.size()));
    sink(ending);
  };
  return {.path = inspection_.scratch()->Write(copy), .label = file.label, .is_unpacked = true};
}

bool FileHashes::IsNew(const lake::FoundFile& file) {
  const auto cached = cached_.find(file.path);
  return cached == cached_.end() || cached->second.bytes != BytesOf(file);
}

std::vector<formats::InputPath> FileHashes::InputsOf(std::span<const lake::FoundFile> files) {
  const std::vector<std::string> paths = copies_.PathsOf(files);
  std::vector<formats::InputPath> inputs;
  for (const lake::FoundFile& file : files) {
    EntryFor(file);
    const auto parts = parts_.find(file.path);
    // An archive is opened again, so that messages can name its members, and a workbook so that its title is noted.
    const bool is_one_stream = parts != parts_.end() && parts->second[0].name == parts->second[0].label &&
                               !formats::IsWorkbook(file.label, reading_.options);
    inputs.push_back({.path = is_one_stream ? parts->second[0].path : paths[inputs.size()], .label = file.label});
  }
  return inputs;
}

void FileHashes::Save() const {
  if (!has_new_ || !cache_ || !cache_->Parent().Exists()) return;
  std::vector<state::IngestedFile> files;
  files.reserve(used_.size());
  for (const auto& [path, file] : used_) files.push_back(file.entry);
  try {
    cache_->Replace(state::EncodeIngestedFiles(files));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next refresh computes the hashes again
  }
}

}  // namespace mlv::ingest
