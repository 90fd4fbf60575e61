#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/embedded/row_bytes.h"

// An index file is a copy of some columns of one data file, in which the rows of one key lie together.
//
//   segment, ..., footer, the footer's length and checksum
//   segment: bucket, ..., the offset of each bucket and of their end
//   bucket:  record, ..., checksum
//   record:  length, tag, the row's number in the data file, the cells (see row_bytes.h)
//
// The hash of a row's key chooses its bucket, and more bits of that hash are its tag. Every byte that a lookup reads is
// covered by a checksum, so the file needs no sync, and damage is always noticed.
namespace mlv::engine {

/// Hashes a key, given as its bytes.
uint64_t HashKey(std::string_view bytes);

struct IndexSegment {
  uint64_t start = 0;
  uint64_t bucket_bytes = 0;
  uint64_t buckets = 0;
};

/// Writes an index file from rows in any order.
class IndexWriter {
 public:
  /// `name` says what is indexed, and only a reader that gives the same name accepts the file.
  IndexWriter(const std::filesystem::path& path, std::string_view name, size_t segment_bytes);

  void Add(uint64_t key_hash, int64_t row_number, std::string_view cells);
  /// Writes the footer, in which `columns` name the cells. Returns false if the file could not be written.
  bool Finish(const std::vector<std::string>& columns);

 private:
  void WriteSegment();

  std::ofstream file_;
  uint64_t seed_;
  size_t segment_bytes_;
  /// The records that wait to be sorted, and for each the upper half of its hash and where it starts.
  ByteBuffer records_;
  std::vector<std::pair<uint32_t, uint32_t>> starts_;
  ByteBuffer head_;
  std::vector<IndexSegment> segments_;
  uint64_t size_ = 0;
};

/// Looks keys up in an index file, and verifies each byte that it reads.
class IndexReader {
 public:
  /// Opens an index that was written under `name`. The caller must check is_valid afterwards.
  IndexReader(const std::filesystem::path& path, std::string_view name);
  ~IndexReader();
  IndexReader(const IndexReader&) = delete;
  IndexReader& operator=(const IndexReader&) = delete;

  /// False if the file is missing, or has turned out to be damaged.
  bool is_valid() const { return is_valid_; }
  const std::vector<std::string>& columns() const { return columns_; }
  uint64_t size() const { return size_; }

  /// Visits each row that has one of the keys, passing that key's hash. It also visits a few rows of other keys.
  /// Returns false, perhaps after some visits, if the file is damaged or more than `most_bytes` would have to be read.
  bool Find(std::span<const uint64_t> sorted_key_hashes, uint64_t most_bytes,
            const std::function<void(uint64_t key_hash, int64_t row_number, std::string_view cells)>& visit);

 private:
  bool Read(uint64_t offset, uint64_t length, std::string& bytes) const;
  bool ReadFooter();
  /// Returns the offset and length of a bucket in the file. `offsets` is the segment's offset table, or empty if
  /// unread.
  std::optional<std::pair<uint64_t, uint64_t>> Locate(const IndexSegment& segment, uint64_t bucket,
                                                      std::string_view offsets);
  bool ReadBucket(const IndexSegment& segment, uint64_t bucket, std::pair<uint64_t, uint64_t> range,
                  std::string& bytes);

  int descriptor_;
  uint64_t seed_;
  uint64_t size_ = 0;
  std::vector<std::string> columns_;
  std::vector<IndexSegment> segments_;
  bool is_valid_ = false;
};

}  // namespace mlv::engine
