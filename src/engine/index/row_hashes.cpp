#include "engine/index/row_hashes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fstream>

#include "base/error_code.h"
#include "delta/columns.h"
#include "duck/database.h"

// A file has the hashes, and then one more entry with their seed and a checksum.
namespace mlv::engine {
namespace {

uint64_t ChecksumOfHashes(const FileHashes& hashes) {
  return XXH3_64bits_withSeed(hashes.rows.data(), hashes.rows.size() * sizeof(RowHash), hashes.seed + 1);
}

}  // namespace

RowHashCache::RowHashCache(const delta::Snapshot& table, const std::set<size_t>& columns,
                           const duck::Database& database)
    : table_(table), cache_(database, table.location()), database_(database) {
  const Schema physical = delta::PhysicalSchema(table.metadata());
  for (const size_t column : columns) key_ += "\n" + NameInIndex(physical[column]);
}

bool RowHashCache::Suits(const delta::AddFile& file) const {
  return !file.deletion_vector && IsLargeFile(file, database_);
}

std::optional<FileHashes> RowHashCache::Read(const delta::AddFile& file) const {
  std::ifstream input(cache_.PathOf(table_, file, key_), std::ios::binary | std::ios::ate);
  const std::streamoff size = input.tellg();
  if (size <= 0 || size % sizeof(RowHash) != 0) return std::nullopt;
  FileHashes hashes{.rows = std::vector<RowHash>(static_cast<size_t>(size) / sizeof(RowHash))};
  input.seekg(0).read(reinterpret_cast<char*>(hashes.rows.data()), size);  // NOLINT(*-reinterpret-cast)
  const RowHash tail = hashes.rows.back();
  hashes.rows.pop_back();
  hashes.seed = tail.low;
  if (!input || ChecksumOfHashes(hashes) != tail.high) return std::nullopt;
  return hashes;
}

void RowHashCache::Write(const delta::AddFile& file, const FileHashes& hashes) const try {
  cache_.Build(cache_.PathOf(table_, file, key_), hashes.rows.size() * sizeof(RowHash), [&](const auto& draft) {
    std::ofstream output(draft, std::ios::binary);
    const RowHash tail{.low = hashes.seed, .high = ChecksumOfHashes(hashes)};
    for (const std::span<const RowHash> part : {std::span(hashes.rows), std::span(&tail, 1)}) {
      output.write(reinterpret_cast<const char*>(part.data()),  // NOLINT(*-reinterpret-cast)
                   static_cast<std::streamsize>(part.size_bytes()));
    }
    output.close();
    return !output.fail();
  });
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw;
}

}  // namespace mlv::engine
