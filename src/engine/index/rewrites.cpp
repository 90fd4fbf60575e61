#include "engine/index/rewrites.h"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <fstream>

#include "base/append.h"
#include "base/error_code.h"
#include "delta/action_json.h"
#include "delta/deletion_vectors.h"
#include "delta/paths.h"
#include "delta/statistics.h"
#include "duck/database.h"
#include "duck/shared_objects.h"
#include "engine/file_origin.h"
#include "engine/index/cell_layout.h"
#include "engine/index/index_file.h"
#include "storage/place.h"

// A file has a checksum, the base files as the lines of a commit, the current files, the columns, and then the rows.
namespace mlv::engine {
namespace {

constexpr const char* kRewriteEntry = "rewrite-";
constexpr char kAddedMark = '+';
constexpr char kRemovedMark = '-';

std::set<std::string> KeysOfFiles(const delta::Snapshot& table, std::span<const delta::AddFile> files) {
  std::set<std::string> keys;
  for (const delta::AddFile& file : files) keys.insert(KeyOfFile(table, file));
  return keys;
}

bool HasLostLargeFile(const delta::TableChange& change, const duck::Database& database) {
  std::set<std::string_view> paths;
  for (const delta::AddFile& file : change.after->files()) paths.insert(file.path);
  return std::ranges::any_of(change.before->files(), [&](const delta::AddFile& file) {
    return !paths.contains(file.path) && IsLargeFile(file, database);
  });
}

template <typename Texts>
void AppendTexts(const Texts& texts, ByteBuffer& bytes) {
  bytes.AppendVarint(texts.size());
  for (const std::string& text : texts) bytes.AppendSized(text);
}

std::vector<std::string> ConsumeTexts(std::string_view& bytes) {
  std::vector<std::string> texts(static_cast<size_t>(ConsumeVarint(bytes)));
  for (std::string& text : texts) text = ConsumeSized(bytes);
  return texts;
}

void AppendMarkedRow(char mark, std::string_view cells, ByteBuffer& rows) {
  rows.AppendVarint(cells.size() + 1);
  rows.Append({&mark, 1});
  rows.Append(cells);
}

void AppendMarkedRows(char mark, const duck::RowBuffer& buffer, ByteBuffer& rows) {
  ByteBuffer cells;
  for (const duck::Batch& batch : buffer.Batches()) {
    for (size_t row = 0; row < batch.size; ++row) {
      cells.Clear();
      for (size_t column = 0; column < buffer.schema().size(); ++column) {
        const DataType& type = buffer.schema()[column].type;
        if (HasByteForm(type)) cells.AppendCell(batch.columns[column], row, ByteFormOf(type));
      }
      AppendMarkedRow(mark, cells.view(), rows);
    }
  }
}

}  // namespace

bool FileRewrite::HasBaseFiles(const delta::Snapshot& table) const {
  return std::ranges::all_of(base_,
                             [&](const delta::AddFile& file) { return delta::IsStored(table.location(), file); });
}

std::shared_ptr<const FileRewrite> FileRewrite::Read(const std::filesystem::path& path) try {
  const auto rewrite = std::make_shared<FileRewrite>();
  rewrite->path_ = path;
  rewrite->bytes_ = storage::Place::Parse(path.string()).Read().value_or("");
  const size_t checksum_size = ChecksumText("").size();
  std::string_view rest = std::string_view(rewrite->bytes_).substr(std::min(checksum_size, rewrite->bytes_.size()));
  if (!rewrite->bytes_.starts_with(ChecksumText(rest))) return nullptr;
  rewrite->base_ = delta::ParseActions(std::string(ConsumeSized(rest)), path.string()).actions.adds;
  for (std::string& key : ConsumeTexts(rest)) rewrite->current_.insert(std::move(key));
  rewrite->columns_ = ConsumeTexts(rest);
  while (!rest.empty()) rewrite->rows_.push_back(ConsumeSized(rest));
  return rewrite;
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw;
  return nullptr;
}

void FileRewrite::Write(const std::filesystem::path& path, const IndexCache& cache, std::string_view rows) const {
  ByteBuffer bytes;
  bytes.AppendSized(delta::FormatActions({.adds = base_}));
  AppendTexts(current_, bytes);
  AppendTexts(columns_, bytes);
  bytes.Append(rows);
  cache.Build(path, bytes.size(), [&](const std::filesystem::path& draft) {
    std::ofstream file(draft, std::ios::binary);
    file << ChecksumText(bytes.view()) << bytes.view();
    file.close();
    return !file.fail();
  });
}

std::shared_ptr<const FileRewrite> FileRewrite::Find(const delta::Snapshot& table,
                                                     std::span<const delta::AddFile> files, duck::Database& database) {
  const auto entries = IndexCache(database, table.location()).FindEntries(table, kRewriteEntry);
  if (entries.empty()) return nullptr;
  const std::set<std::string> keys = KeysOfFiles(table, files);
  for (const std::filesystem::path& path : entries) {
    // An entry says which files it is about, so one that has been replaced since it was read is still true.
    auto rewrite =
        std::static_pointer_cast<const FileRewrite>(database.objects().Remember(path, [&] { return Read(path); }));
    if (rewrite && std::ranges::includes(keys, rewrite->current_)) return rewrite;
  }
  return nullptr;
}

bool FileRewrite::Covers(const delta::Snapshot& table, const delta::AddFile& file) const {
  return current_.contains(KeyOfFile(table, file));
}

void FileRewrite::FollowFiles(const FileRewrite* earlier, const delta::TableChange& change) {
  const delta::Snapshot& table = *change.after;
  base_ = earlier != nullptr ? earlier->base_ : std::vector<delta::AddFile>();
  current_ = earlier != nullptr ? earlier->current_ : std::set<std::string>();
  std::set<std::string> added = KeysOfFiles(table, table.files());
  for (const delta::AddFile& file : change.before->files()) {
    const std::string key = KeyOfFile(table, file);
    if (added.erase(key) == 0 && current_.erase(key) == 0) base_.push_back(file);
  }
  current_.merge(added);
}

// Each base file costs every lookup its probes, and each row costs every refresh a little reading.
bool FileRewrite::IsWorthKeeping(int64_t rows, const duck::Database& database) const {
  constexpr int64_t kMostSmallFiles = 16;
  constexpr int64_t kMostRows = 500'000;
  const auto is_small = [&](const delta::AddFile& file) { return !IsLargeFile(file, database); };
  return !current_.empty() && std::ranges::count_if(base_, is_small) <= kMostSmallFiles && rows <= kMostRows &&
         rows * database.options().thresholds.indexed_rows_per_rewritten <= delta::EstimateRows(base_);
}

void FileRewrite::Record(const delta::TableChange& change, const std::vector<size_t>& columns,
                         const duck::RowBuffer& added, const duck::RowBuffer& removed, duck::Database& database) try {
  if (!HasLostLargeFile(change, database)) return;
  const delta::Snapshot& table = *change.after;
  const std::vector<std::string> names = NamesInIndexes(table);
  FileRewrite next;
  std::vector<size_t> stored = columns;
  std::erase_if(stored, [&](size_t column) { return !HasByteForm(table.schema()[column].type); });
  for (const size_t column : stored) next.columns_.push_back(names[column]);

  const int64_t count = added.row_count() + removed.row_count();
  const std::shared_ptr<const FileRewrite> earlier = Find(table, change.before->files(), database);
  std::optional<CellLayout> layout = earlier ? CellLayout::Of(table, earlier->columns_, stored) : std::nullopt;
  next.FollowFiles(earlier.get(), change);
  ByteBuffer rows;
  if (layout && next.IsWorthKeeping(count + std::ssize(earlier->rows_), database) && earlier->HasBaseFiles(table)) {
    ByteBuffer cells;
    for (const std::string_view row : earlier->rows_) {
      if (earlier->columns_ != next.columns_) layout->Pick(row.substr(1), cells);
      AppendMarkedRow(row[0], earlier->columns_ == next.columns_ ? row.substr(1) : cells.view(), rows);
    }
  } else {
    next.FollowFiles(nullptr, change);
    if (!next.IsWorthKeeping(count, database)) return;
  }
  AppendMarkedRows(kAddedMark, added, rows);
  AppendMarkedRows(kRemovedMark, removed, rows);

  const IndexCache cache(database, table.location());
  // An increment reads the table as it was too, so the earlier entry stays.
  for (const std::filesystem::path& path : cache.FindEntries(table, kRewriteEntry)) {
    if (!earlier || path != earlier->path_) IndexCache::Remove(path);
  }
  next.Write(cache.PathOf(table, fmt::format("{}{:020}-{:05}", kRewriteEntry, table.version(), stored.size())), cache,
             rows.view());
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw;
}

void FileRewrite::VisitRows(const delta::Snapshot& table, size_t key, std::span<const uint64_t> sorted_key_hashes,
                            const std::function<void(bool, std::string_view)>& visit) const {
  std::unique_lock lock(mutex_);
  const auto place = static_cast<size_t>(std::ranges::find(columns_, NamesInIndexes(table)[key]) - columns_.begin());
  std::vector<uint64_t>& hashes = key_hashes_[place];
  if (hashes.empty()) {
    CellLayout layout = CellLayout::Of(table, columns_, {key}).value();
    ByteBuffer cell;
    for (const std::string_view row : rows_) {
      layout.Pick(row.substr(1), cell);
      hashes.push_back(HashKey(cell.view()));
    }
  }
  lock.unlock();
  // Nearly all rows fail this test, which is far quicker than the search.
  std::bitset<1U << 16U> may_match;
  for (const uint64_t hash : sorted_key_hashes) may_match.set(hash % may_match.size());
  for (size_t row = 0; row < rows_.size(); ++row) {
    if (may_match[hashes[row] % may_match.size()] && std::ranges::binary_search(sorted_key_hashes, hashes[row]))
      visit(rows_[row][0] == kAddedMark, rows_[row].substr(1));
  }
}

void DropUnusedIndexes(const delta::Snapshot& table, std::span<const delta::AddFile> also, duck::Database& database) {
  std::vector<delta::AddFile> kept(also.begin(), also.end());
  for (const std::span<const delta::AddFile> files : {std::span(table.files()), also}) {
    if (const auto rewrite = FileRewrite::Find(table, files, database)) Append(kept, rewrite->base());
  }
  IndexCache(database, table.location()).KeepOnly(table, kept);
}

}  // namespace mlv::engine
