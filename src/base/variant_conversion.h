#pragma once

#include <optional>
#include <string>

#include "base/cast.h"
#include "base/json_tree.h"
#include "base/variant.h"

// Conversions between variants and JSON, and between variants and other types, by Spark's rules.
namespace mlv {

/// Converts parsed JSON to a variant. Returns nothing if an object has a duplicate key.
std::optional<VariantTree> VariantOfJson(const JsonNode& json);
void AppendVariantAsJson(std::string& json, const VariantTree& variant, TimeZone zone);

/// Whether a variant can be cast to the type. `to_variant_object` takes the same types.
bool CanHoldVariant(const DataType& type);

/// Converts a value to a variant. Structs and maps become objects.
VariantTree VariantOfValue(const Value& value, const DataType& type);

/// Casts a variant to a type. A part that does not fit becomes NULL in the mode kTry, and throws in the other modes.
Value CastVariant(const VariantTree& variant, const DataType& to, CastMode mode, TimeZone zone);

}  // namespace mlv
