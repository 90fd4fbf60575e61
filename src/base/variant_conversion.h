#pragma once

#include <optional>
#include <string>

#include "base/cast.h"
#include "base/json_tree.h"
#include "base/variant.h"

// Between variants and JSON, and between variants and the other types, by Spark's rules.
namespace mlv {

/// Empty if an object has a key twice.
std::optional<VariantTree> VariantOfJson(const JsonNode& json);
void AppendVariantAsJson(std::string& json, const VariantTree& variant, TimeZone zone);

/// Whether a variant can be cast to the type. `to_variant_object` takes the same types.
bool CanHoldVariant(const DataType& type);

/// Structs and maps become objects.
VariantTree VariantOfValue(const Value& value, const DataType& type);

/// A part that does not fit is NULL in the mode kTry, and an error in the others.
Value CastVariant(const VariantTree& variant, const DataType& to, CastMode mode, TimeZone zone);

}  // namespace mlv
