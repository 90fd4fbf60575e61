#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_type.h"
#include "base/value.h"

// The VARIANT type, in the binary encoding that Parquet and Spark define. That has two parts: the `metadata` lists the
// keys of all objects, and the `value` refers to them by number. A Value holds both as one string of bytes: the length
// of the metadata in eight hexadecimal digits, the metadata, and the value.
namespace mlv {

inline constexpr size_t kDigitsOfMetadataLength = 8;

/// A decoded variant. An object has the type STRUCT, an array the type ARRAY, and JSON's null the type of NULL.
struct VariantTree {
  DataType type;
  /// The value of a scalar. Objects and arrays use `items` instead.
  Value value;
  /// The node's key, if its parent is an object.
  std::string key;
  std::vector<VariantTree> items;
};

/// Returns the bytes that a Value holds for the variant. The keys of each object must be distinct.
std::string EncodeVariant(const VariantTree& tree);

/// A view of an encoded variant or of a part of it. The bytes must outlive the view. Damage throws kMalformedRecord.
class VariantView {
 public:
  explicit VariantView(std::string_view encoded);

  bool is_null() const;
  /// Finds a member of an object or an element of an array. Returns nothing if it is absent or this is of another kind.
  std::optional<VariantView> FindKey(std::string_view key) const;
  std::optional<VariantView> FindElement(size_t index) const;

  VariantTree ToTree() const { return ToTree(0); }

 private:
  struct Container;

  VariantView(std::string_view metadata, std::string_view value) : metadata_(metadata), value_(value) {}
  std::string_view KeyNumbered(size_t number) const;
  VariantTree ToTree(int depth) const;

  std::string_view metadata_;
  std::string_view value_;
};

/// Replaces each VARIANT in `type` with the struct of `value` and `metadata` in which a data file stores it.
DataType WithVariantsAsStructs(const DataType& type);

}  // namespace mlv
