#include "engine/index/index_file.h"

#include <fcntl.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace mlv::engine {
namespace {

using Checksum = uint32_t;
using BucketOffset = uint32_t;
constexpr size_t kRowsPerBucket = 8;

Checksum ChecksumOf(std::string_view bytes, uint64_t seed) {
  return static_cast<Checksum>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

/// A bucket's checksum depends on its place, so that a damaged offset cannot lead to another bucket unnoticed.
uint64_t SeedOfBucket(uint64_t seed, const IndexSegment& segment, uint64_t bucket) {
  return seed + (segment.start << 24U) + bucket;
}

uint32_t UpperHalf(uint64_t hash) { return static_cast<uint32_t>(hash >> 32U); }
uint64_t BucketOf(uint32_t upper_half, uint64_t buckets) { return (upper_half * buckets) >> 32U; }
/// Returns the tag of a hash: its low 14 bits, which take at most two bytes as a varint.
uint64_t TagOf(uint64_t hash) { return hash & 0x3FFFU; }

template <typename Number>
std::string_view BytesOfNumbers(const Number* numbers, size_t count) {
  return {reinterpret_cast<const char*>(numbers), count * sizeof(Number)};  // NOLINT(*-reinterpret-cast)
}

uint32_t WordAt(std::string_view bytes, size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.substr(offset, sizeof word).data(), sizeof word);  // NOLINT(*-stringview-data-usage)
  return word;
}

}  // namespace

uint64_t HashKey(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

IndexWriter::IndexWriter(const std::filesystem::path& path, std::string_view name, size_t segment_bytes)
    : file_(path, std::ios::binary), seed_(HashKey(name)), segment_bytes_(segment_bytes) {}

void IndexWriter::Add(uint64_t key_hash, int64_t row_number, std::string_view cells) {
  head_.Clear();
  head_.AppendVarint(TagOf(key_hash));
  head_.AppendVarint(static_cast<uint64_t>(row_number));
  starts_.emplace_back(UpperHalf(key_hash), records_.size());
  records_.AppendVarint(head_.size() + cells.size());
  records_.Append(head_.view());
  records_.Append(cells);
  if (records_.size() >= segment_bytes_) WriteSegment();
}

// This is a counting sort, whose counts are the bytes of each bucket.
void IndexWriter::WriteSegment() {
  if (starts_.empty()) return;
  IndexSegment segment{.start = size_, .buckets = (starts_.size() / kRowsPerBucket) + 1};
  const auto record = [&](size_t index) {
    const size_t end = index + 1 < starts_.size() ? starts_[index + 1].second : records_.size();
    return records_.view().substr(starts_[index].second, end - starts_[index].second);
  };
  std::vector<BucketOffset> offsets(segment.buckets + 1, sizeof(Checksum));
  offsets[0] = 0;
  for (size_t index = 0; index < starts_.size(); ++index)
    offsets[BucketOf(starts_[index].first, segment.buckets) + 1] += static_cast<BucketOffset>(record(index).size());
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  segment.bucket_bytes = offsets.back();

  std::string sorted(segment.bucket_bytes, '\0');
  std::vector<BucketOffset> ends = offsets;
  for (size_t index = 0; index < starts_.size(); ++index) {
    BucketOffset& end = ends[BucketOf(starts_[index].first, segment.buckets)];
    end += static_cast<BucketOffset>(record(index).copy(&sorted[end], std::string_view::npos));
  }
  for (uint64_t bucket = 0; bucket < segment.buckets; ++bucket) {
    const Checksum checksum =
        ChecksumOf(std::string_view(sorted).substr(offsets[bucket], ends[bucket] - offsets[bucket]),
                   SeedOfBucket(seed_, segment, bucket));
    std::memcpy(&sorted[ends[bucket]], &checksum, sizeof checksum);
  }
  file_ << sorted << BytesOfNumbers(offsets.data(), offsets.size());
  size_ += sorted.size() + (offsets.size() * sizeof(BucketOffset));
  segments_.push_back(segment);
  records_.Clear();
  starts_.clear();
}

bool IndexWriter::Finish(const std::vector<std::string>& columns) {
  WriteSegment();
  ByteBuffer footer;
  footer.AppendVarint(columns.size());
  for (const std::string& column : columns) footer.AppendSized(column);
  for (const IndexSegment& segment : segments_) {
    for (const uint64_t number : {segment.start, segment.bucket_bytes, segment.buckets}) footer.AppendVarint(number);
  }
  const std::array<uint32_t, 2> tail{static_cast<uint32_t>(footer.size()), ChecksumOf(footer.view(), seed_)};
  file_ << footer.view() << BytesOfNumbers(tail.data(), tail.size());
  file_.close();
  return !file_.fail();
}

IndexReader::IndexReader(const std::filesystem::path& path, std::string_view name)
    : descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), seed_(HashKey(name)) {  // NOLINT(*-vararg)
  is_valid_ = descriptor_ >= 0 && ReadFooter();
}

IndexReader::~IndexReader() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool IndexReader::Read(uint64_t offset, uint64_t length, std::string& bytes) const {
  if (offset > size_ || length > size_ - offset) return false;
  bytes.resize(length);
  return ::pread(descriptor_, bytes.data(), length, static_cast<off_t>(offset)) == static_cast<ssize_t>(length);
}

bool IndexReader::ReadFooter() {
  constexpr size_t kTailBytes = 8;
  constexpr uint32_t kLongestFooter = 1U << 24U;
  size_ = static_cast<uint64_t>(std::max<off_t>(::lseek(descriptor_, 0, SEEK_END), 0));
  std::string tail;
  std::string bytes;
  if (!Read(size_ - kTailBytes, kTailBytes, tail)) return false;
  const uint32_t length = WordAt(tail, 0);
  if (length > kLongestFooter || !Read(size_ - kTailBytes - length, length, bytes) ||
      ChecksumOf(bytes, seed_) != WordAt(tail, sizeof length)) {
    return false;
  }
  std::string_view footer = bytes;
  const auto next = [&] { return static_cast<uint64_t>(ConsumeVarint(footer)); };
  columns_.resize(next());
  for (std::string& column : columns_) column = ConsumeSized(footer);
  while (!footer.empty()) segments_.push_back({.start = next(), .bucket_bytes = next(), .buckets = next()});
  return true;
}

std::optional<std::pair<uint64_t, uint64_t>> IndexReader::Locate(const IndexSegment& segment, uint64_t bucket,
                                                                 std::string_view offsets) {
  std::string own;
  const uint64_t position = bucket * sizeof(BucketOffset);
  is_valid_ = !offsets.empty() || Read(segment.start + segment.bucket_bytes + position, 2 * sizeof(BucketOffset), own);
  if (!is_valid_) return std::nullopt;
  const std::string_view bytes = offsets.empty() ? own : offsets.substr(position);
  const uint64_t first = WordAt(bytes, 0);
  const uint64_t end = WordAt(bytes, sizeof(BucketOffset));
  is_valid_ = first + sizeof(Checksum) <= end && end <= segment.bucket_bytes;
  return is_valid_ ? std::optional(std::pair(segment.start + first, end - first)) : std::nullopt;
}

bool IndexReader::ReadBucket(const IndexSegment& segment, uint64_t bucket, std::pair<uint64_t, uint64_t> range,
                             std::string& bytes) {
  is_valid_ = Read(range.first, range.second, bytes);
  if (!is_valid_) return false;
  const Checksum stored = WordAt(bytes, bytes.size() - sizeof(Checksum));
  bytes.resize(bytes.size() - sizeof(Checksum));
  is_valid_ = ChecksumOf(bytes, SeedOfBucket(seed_, segment, bucket)) == stored;
  return is_valid_;
}

bool IndexReader::Find(std::span<const uint64_t> sorted_key_hashes, uint64_t most_bytes,
                       const std::function<void(uint64_t, int64_t, std::string_view)>& visit) {
  std::string bytes;
  for (const IndexSegment& segment : segments_) {
    // Copying this many offsets takes as long as one more system call.
    constexpr uint64_t kOffsetsPerRead = 512;
    std::string offsets;
    if (segment.buckets <= sorted_key_hashes.size() * kOffsetsPerRead) {
      is_valid_ = Read(segment.start + segment.bucket_bytes, (segment.buckets + 1) * sizeof(BucketOffset), offsets);
      if (!is_valid_) return false;
    }
    const auto bucket_of = [&](uint64_t hash) { return BucketOf(UpperHalf(hash), segment.buckets); };
    for (auto first = sorted_key_hashes.begin(), end = first; first != sorted_key_hashes.end(); first = end) {
      const uint64_t bucket = bucket_of(*first);
      end = std::find_if(first, sorted_key_hashes.end(), [&](uint64_t hash) { return bucket_of(hash) != bucket; });
      const auto range = Locate(segment, bucket, offsets);
      if (!range || range->second > most_bytes || !ReadBucket(segment, bucket, *range, bytes)) return false;
      most_bytes -= range->second;
      for (std::string_view records = bytes; !records.empty();) {
        std::string_view record = ConsumeSized(records);
        const auto tag = static_cast<uint64_t>(ConsumeVarint(record));
        for (const uint64_t hash : std::span(first, end)) {
          if (TagOf(hash) != tag) continue;
          std::string_view cells = record;
          const auto row_number = static_cast<int64_t>(ConsumeVarint(cells));
          visit(hash, row_number, cells);
        }
      }
    }
  }
  return true;
}

}  // namespace mlv::engine
