#include "delta/row_set.h"

#include <roaring/roaring64.h>

#include <utility>

namespace mlv::delta {

namespace roaring = ::roaring::api;

RowSet::RowSet(Bitmap* bitmap) : bitmap_(bitmap, roaring::roaring64_bitmap_free) {}
RowSet::RowSet() : RowSet(roaring::roaring64_bitmap_create()) {}
RowSet::RowSet(const RowSet& other) : RowSet(roaring::roaring64_bitmap_copy(other.bitmap_.get())) {}

RowSet& RowSet::operator=(RowSet other) noexcept {
  std::swap(bitmap_, other.bitmap_);
  return *this;
}

RowSet RowSet::All(int64_t count) {
  RowSet set;
  if (count > 0) roaring::roaring64_bitmap_add_range(set.bitmap_.get(), 0, static_cast<uint64_t>(count));
  return set;
}

std::optional<RowSet> RowSet::Deserialize(std::string_view bytes) {
  auto* rows = roaring::roaring64_bitmap_portable_deserialize_safe(bytes.data(), bytes.size());
  if (rows == nullptr) return std::nullopt;
  RowSet set(rows);
  const char* reason = nullptr;
  if (!roaring::roaring64_bitmap_internal_validate(rows, &reason)) return std::nullopt;
  return set;
}

void RowSet::ForEach(const std::function<void(int64_t)>& visit) const {
  const std::unique_ptr<roaring::roaring64_iterator_t, decltype(&roaring::roaring64_iterator_free)> place(
      roaring::roaring64_iterator_create(bitmap_.get()), roaring::roaring64_iterator_free);
  for (; roaring::roaring64_iterator_has_value(place.get()); roaring::roaring64_iterator_advance(place.get()))
    visit(static_cast<int64_t>(roaring::roaring64_iterator_value(place.get())));
}

std::string RowSet::Serialize() const {
  const RowSet packed(roaring::roaring64_bitmap_copy(bitmap_.get()));
  roaring::roaring64_bitmap_run_optimize(packed.bitmap_.get());
  std::string bytes(roaring::roaring64_bitmap_portable_size_in_bytes(packed.bitmap_.get()), '\0');
  roaring::roaring64_bitmap_portable_serialize(packed.bitmap_.get(), bytes.data());
  return bytes;
}

bool RowSet::Add(int64_t row) {
  return roaring::roaring64_bitmap_add_checked(bitmap_.get(), static_cast<uint64_t>(row));
}

bool RowSet::Contains(int64_t row) const {
  return roaring::roaring64_bitmap_contains(bitmap_.get(), static_cast<uint64_t>(row));
}

bool RowSet::Overlaps(int64_t first, int64_t last) const {
  return roaring::roaring64_bitmap_intersect_with_range(bitmap_.get(), static_cast<uint64_t>(first),
                                                        static_cast<uint64_t>(last) + 1);
}

int64_t RowSet::size() const { return static_cast<int64_t>(roaring::roaring64_bitmap_get_cardinality(bitmap_.get())); }

bool RowSet::empty() const { return roaring::roaring64_bitmap_is_empty(bitmap_.get()); }

int64_t RowSet::lowest() const { return static_cast<int64_t>(roaring::roaring64_bitmap_minimum(bitmap_.get())); }

int64_t RowSet::highest() const { return static_cast<int64_t>(roaring::roaring64_bitmap_maximum(bitmap_.get())); }

RowSet& RowSet::operator|=(const RowSet& other) {
  roaring::roaring64_bitmap_or_inplace(bitmap_.get(), other.bitmap_.get());
  return *this;
}

RowSet RowSet::operator-(const RowSet& other) const {
  return RowSet(roaring::roaring64_bitmap_andnot(bitmap_.get(), other.bitmap_.get()));
}

}  // namespace mlv::delta
