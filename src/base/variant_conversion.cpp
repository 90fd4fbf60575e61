#include "base/variant_conversion.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/base64.h"
#include "base/calendar.h"
#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/value_text.h"

namespace mlv {
namespace {

/// A number keeps its digits if it has no exponent and a decimal holds them.
VariantTree VariantOfNumber(const std::string& text) {
  if (const std::optional<int64_t> whole = ParseInteger(text)) return {.type = TypeId::kLong, .value = Value(*whole)};
  const size_t point = text.find('.');
  const auto scale = static_cast<int>(point == std::string::npos ? 0 : text.size() - point - 1);
  if (text.find_first_of("eE") == std::string::npos && scale <= DataType::kMaxPrecision) {
    if (const std::optional<Int128> unscaled = ParseDecimal(text, DataType::kMaxPrecision, scale))
      return {.type = DataType::Decimal(DataType::kMaxPrecision, scale), .value = Value::Decimal(*unscaled)};
  }
  return {.type = TypeId::kDouble, .value = Value(ParseDouble(text).value())};
}

std::string TimestampWithOffset(int64_t instant, TimeZone zone) {
  const int64_t minutes = (zone.ToLocal(instant) - instant) / kMicrosPerMinute;
  return fmt::format("{}{}{:02}:{:02}", FormatTimestamp(instant, zone), minutes < 0 ? '-' : '+', std::abs(minutes) / 60,
                     std::abs(minutes) % 60);
}

void AppendScalarAsJson(std::string& json, const Value& value, const DataType& type, TimeZone zone) {
  if (type.Is(TypeId::kTimestamp)) {
    AppendJsonString(json, TimestampWithOffset(value.integer(), zone));
  } else if (type.Is(TypeId::kBinary)) {
    AppendJsonString(json, WriteBase64(value.text()));
  } else if (type.Is(TypeId::kString) || type.IsDatetime() || (type.IsFloating() && !std::isfinite(value.floating()))) {
    AppendJsonString(json, FormatValue(value, type));
  } else {
    json += FormatValue(value, type);
  }
}

std::string JsonOfVariant(const VariantTree& variant, TimeZone zone) {
  std::string json;
  AppendVariantAsJson(json, variant, zone);
  return json;
}

/// Returns NULL if the variant does not fit, as VariantToNested does.
Value VariantToScalar(const VariantTree& variant, const DataType& to, TimeZone zone) {
  if (variant.type.IsNested()) return to.Is(TypeId::kString) ? Value(JsonOfVariant(variant, zone)) : Value();
  if (!CanCast(variant.type, to, CastMode::kAnsi)) return {};
  // A cast would saturate or wrap around at seconds that no timestamp holds.
  if (to.Is(TypeId::kTimestamp) && variant.type.IsNumeric() && !variant.type.IsFloating() &&
      std::abs(CastValue(variant.value, {variant.type, TypeId::kDouble}).floating()) * kMicrosPerSecond > 0x1p63)
    return {};
  return CastValue(variant.value, {variant.type, to, CastMode::kTry, zone});
}

Value VariantToNested(const VariantTree& variant, const DataType& to, CastMode mode, TimeZone zone) {
  if (!variant.type.Is(to.Is(TypeId::kArray) ? TypeId::kArray : TypeId::kStruct)) return {};
  Value::Items items;
  if (to.Is(TypeId::kStruct)) {
    for (const Field& field : to.fields()) {
      const auto found = std::ranges::find(variant.items, field.name, &VariantTree::key);
      items.push_back(found == variant.items.end() ? Value() : CastVariant(*found, field.type, mode, zone));
    }
    return Value(std::move(items));
  }
  for (const VariantTree& item : variant.items) {
    Value value = CastVariant(item, to.fields().back().type, mode, zone);
    items.push_back(to.Is(TypeId::kMap) ? Value(Value::Items{Value(item.key), std::move(value)}) : std::move(value));
  }
  return Value(std::move(items));
}

}  // namespace

std::optional<VariantTree> VariantOfJson(const JsonNode& json) {
  using Kind = JsonNode::Kind;
  if (json.Is(Kind::kNull)) return VariantTree();
  if (json.Is(Kind::kBoolean)) return VariantTree{.type = TypeId::kBoolean, .value = Value(json.text == "true")};
  if (json.Is(Kind::kString)) return VariantTree{.type = TypeId::kString, .value = Value(json.text)};
  if (json.Is(Kind::kInteger) || json.Is(Kind::kFloating)) return VariantOfNumber(json.text);
  VariantTree tree{.type = json.Is(Kind::kObject) ? TypeId::kStruct : TypeId::kArray};
  std::set<std::string_view> keys;
  for (const JsonNode& item : json.items) {
    std::optional<VariantTree> part = VariantOfJson(item);
    if (!part || (json.Is(Kind::kObject) && !keys.insert(item.key).second)) return std::nullopt;
    tree.items.emplace_back(*std::move(part)).key = item.key;
  }
  return tree;
}

void AppendVariantAsJson(std::string& json, const VariantTree& variant, TimeZone zone) {
  if (!variant.type.IsNested()) {
    AppendScalarAsJson(json, variant.value, variant.type, zone);
    return;
  }
  const bool is_object = variant.type.Is(TypeId::kStruct);
  json += is_object ? '{' : '[';
  for (const VariantTree& item : variant.items) {
    if (&item != variant.items.data()) json += ',';
    if (is_object) {
      AppendJsonString(json, item.key);
      json += ':';
    }
    AppendVariantAsJson(json, item, zone);
  }
  json += is_object ? '}' : ']';
}

bool CanHoldVariant(const DataType& type) {
  if (type.IsInterval() || type.Is(TypeId::kCalendarInterval) || type.Is(TypeId::kNull)) return false;
  if (type.Is(TypeId::kMap) && !type.key().Is(TypeId::kString)) return false;
  return std::ranges::all_of(type.fields(), CanHoldVariant, &Field::type);
}

VariantTree VariantOfValue(const Value& value, const DataType& type) {
  if (value.is_null()) return {};
  if (type.Is(TypeId::kVariant)) return VariantView(value.text()).ToTree();
  if (!type.IsNested()) return {.type = type, .value = value};
  VariantTree tree{.type = type.Is(TypeId::kArray) ? TypeId::kArray : TypeId::kStruct};
  for (const Value& item : value.items()) {
    if (type.Is(TypeId::kMap)) {
      tree.items.emplace_back(VariantOfValue(item.items()[1], type.value())).key = item.items()[0].text();
    } else {
      const Field& field = type.fields()[type.Is(TypeId::kArray) ? 0 : tree.items.size()];
      tree.items.emplace_back(VariantOfValue(item, field.type)).key = field.name;
    }
  }
  return tree;
}

Value CastVariant(const VariantTree& variant, const DataType& to, CastMode mode, TimeZone zone) {
  if (to.Is(TypeId::kVariant)) return Value(EncodeVariant(variant));
  if (variant.type.Is(TypeId::kNull)) return {};
  Value value = to.IsNested() ? VariantToNested(variant, to, mode, zone) : VariantToScalar(variant, to, zone);
  if (!value.is_null() || mode == CastMode::kTry) return value;
  throw Error(
      {.code = ErrorCode::kInvalidVariantCast,
       .message = fmt::format("the variant {:.200} cannot be cast to {}", JsonOfVariant(variant, zone), to.ToSql()),
       .hint = "try_variant_get and TRY_CAST give NULL for such values."});
}

}  // namespace mlv
