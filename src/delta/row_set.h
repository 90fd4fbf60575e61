#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace roaring::api {
struct roaring64_bitmap_s;
}

namespace mlv::delta {

/// A set of row positions in one data file, counted from 0, held as a Roaring bitmap.
class RowSet {
 public:
  RowSet();
  ~RowSet() = default;
  RowSet(const RowSet& other);
  RowSet(RowSet&& other) noexcept = default;
  RowSet& operator=(RowSet other) noexcept;

  /// Returns the set of all rows of a file that has `count` rows.
  static RowSet All(int64_t count);
  /// Reads the portable format of a 64-bit Roaring bitmap. Returns nothing if the bytes are damaged.
  static std::optional<RowSet> Deserialize(std::string_view bytes);
  std::string Serialize() const;

  /// Adds a row. Returns false if it was in the set already.
  bool Add(int64_t row);
  bool Contains(int64_t row) const;
  /// Whether the set has any row from `first` to `last` inclusive.
  bool Overlaps(int64_t first, int64_t last) const;
  int64_t size() const;
  bool empty() const;
  /// lowest and highest require that the set is not empty.
  int64_t lowest() const;
  int64_t highest() const;

  void ForEach(const std::function<void(int64_t)>& visit) const;

  RowSet& operator|=(const RowSet& other);
  RowSet operator-(const RowSet& other) const;

 private:
  using Bitmap = ::roaring::api::roaring64_bitmap_s;

  /// Takes ownership of `bitmap`.
  explicit RowSet(Bitmap* bitmap);

  std::unique_ptr<Bitmap, void (*)(Bitmap*)> bitmap_;
};

}  // namespace mlv::delta
