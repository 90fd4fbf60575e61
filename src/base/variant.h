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

/// A variant taken apart. An object has the type STRUCT, an array ARRAY, and JSON's null the type of NULL.
struct VariantTree {
  DataType type;
  /// For any other type.
  Value value;
  /// Its name in the object that holds it.
  std::string key;
  std::vector<VariantTree> items;
};

/// The keys of each object must be distinct.
std::string EncodeVariant(const VariantTree& tree);

/// A variant or a part of one, within bytes that must outlive it. Damaged bytes raise kMalformedRecord.
class VariantView {
 public:
  explicit VariantView(std::string_view encoded);

  bool is_null() const;
  /// These are empty if there is no such part, or if this is not an object or an array.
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

/// The type with each VARIANT in it replaced by the struct of `value` and `metadata` that a data file has for it.
DataType WithVariantsAsStructs(const DataType& type);

}  // namespace mlv
