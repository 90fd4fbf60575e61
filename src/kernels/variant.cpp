#include <fmt/format.h>
#include <fmt/ranges.h>

#include <variant>

#include "base/error_code.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/variant_conversion.h"
#include "kernels/characters.h"
#include "kernels/last_read.h"
#include "kernels/rows.h"
#include "kernels/tables.h"
#include "plan/coercion.h"

namespace mlv::kernels {
namespace {

std::optional<std::string> ParseVariantFromJson(const Arguments& arguments) {
  const std::optional<JsonNode> json = ReadJson(arguments.Text(0), JsonDialect::kVariants);
  if (const std::optional<VariantTree> variant = json ? VariantOfJson(*json) : std::nullopt)
    return EncodeVariant(*variant);
  if (arguments.call().mode == CastMode::kTry) return std::nullopt;
  throw Error({.code = ErrorCode::kMalformedRecord,
               .message = fmt::format("{} {}", QuoteString(FirstCharacters(arguments.Text(0), 200)),
                                      json ? "has a key twice" : "is not JSON"),
               .hint = "try_parse_json gives NULL instead."});
}

/// A key or an index.
using VariantStep = std::variant<std::string, size_t>;

std::optional<VariantStep> ConsumeVariantStep(std::string_view& path) {
  if (ConsumePrefix(path, ".")) {
    const std::string_view key = path.substr(0, path.find_first_of(".["));
    path.remove_prefix(key.size());
    return key.empty() ? std::nullopt : std::optional<VariantStep>(std::string(key));
  }
  if (!ConsumePrefix(path, "[")) return std::nullopt;
  std::optional<VariantStep> step;
  if (path.starts_with('\'') || path.starts_with('"')) {
    const size_t end = path.find(path[0], 1);
    if (end == std::string_view::npos) return std::nullopt;
    step = std::string(path.substr(1, end - 1));
    path.remove_prefix(end + 1);
  } else if (const std::optional<int64_t> index = ConsumeNumber(path, 1, 9)) {
    step = static_cast<size_t>(*index);
  }
  return ConsumePrefix(path, "]") ? step : std::nullopt;
}

std::vector<VariantStep> ReadVariantPath(std::string_view text) {
  std::string_view path = text;
  std::vector<VariantStep> steps;
  for (bool is_valid = ConsumePrefix(path, "$"); is_valid;) {
    if (path.empty()) return steps;
    const std::optional<VariantStep> step = ConsumeVariantStep(path);
    if (step) steps.push_back(*step);
    is_valid = step.has_value();
  }
  throw Error({.code = ErrorCode::kInvalidParameter,
               .message = QuoteString(text) + " is not a path into a variant",
               .hint = "Write it like '$.a[0].b'."});
}

Value FindVariantPart(const Arguments& arguments, const std::vector<VariantStep>& path) {
  std::optional<VariantView> part = VariantView(arguments.Text(0));
  for (const VariantStep& step : path) {
    const auto* key = std::get_if<std::string>(&step);
    part = key != nullptr ? part->FindKey(*key) : part->FindElement(std::get<size_t>(step));
    if (!part) return {};
  }
  const KernelCall& call = arguments.call();
  return CastVariant(part->ToTree(), call.result, call.mode, call.zone);
}

bool IsVariantNull(const Arguments& arguments) {
  return !arguments.IsNull(0) && VariantView(arguments.Text(0)).is_null();
}

std::string ToVariantObject(const Arguments& arguments) {
  return EncodeVariant(VariantOfValue(arguments.Get(0), arguments.type(0)));
}

Value VariantEntries(const Arguments& arguments) {
  const VariantTree variant = VariantView(arguments.Text(0)).ToTree();
  Value::Items entries;
  for (const VariantTree& item : variant.items) {
    entries.emplace_back(
        Value::Items{variant.type.Is(TypeId::kStruct) ? Value(item.key) : Value(), Value(EncodeVariant(item))});
  }
  return Value(std::move(entries));
}

/// VARIANT where the two have nothing else in common. The fields of a struct are sorted by name.
DataType MergeVariantTypes(const DataType& left, const DataType& right) {
  if (left.IsNested() && left.id() == right.id()) {
    Schema fields = left.fields();
    for (const Field& field : right.fields()) {
      const auto place = std::ranges::lower_bound(fields, field.name, {}, &Field::name);
      if (place != fields.end() && place->name == field.name) {
        place->type = MergeVariantTypes(place->type, field.type);
      } else {
        fields.insert(place, field);
      }
    }
    return left.WithFields(std::move(fields));
  }
  return plan::CommonType(std::array{left, right}, {}, plan::StringPromotion::kRefused).value_or(TypeId::kVariant);
}

DataType TypeOfVariant(const VariantTree& variant) {
  if (variant.type.Is(TypeId::kArray)) {
    DataType element;
    for (const VariantTree& item : variant.items) element = MergeVariantTypes(element, TypeOfVariant(item));
    return DataType::Array(element);
  }
  if (!variant.type.Is(TypeId::kStruct)) return variant.type;
  Schema fields;
  for (const VariantTree& item : variant.items) fields.push_back({.name = item.key, .type = TypeOfVariant(item)});
  std::ranges::sort(fields, {}, &Field::name);
  return DataType::Struct(std::move(fields));
}

std::string SpellVariantType(const DataType& type) {
  if (type.Is(TypeId::kArray)) return fmt::format("ARRAY<{}>", SpellVariantType(type.element()));
  if (!type.Is(TypeId::kStruct)) return type.ToSql();
  std::vector<std::string> fields;
  for (const Field& field : type.fields())
    fields.push_back(QuoteIfNeeded(field.name) + ": " + SpellVariantType(field.type));
  return fmt::format("OBJECT<{}>", fmt::join(fields, ", "));
}

std::string SchemaOfVariant(const Arguments& arguments) {
  return SpellVariantType(TypeOfVariant(VariantView(arguments.Text(0)).ToTree()));
}

std::string SchemaOfVariants(const Arguments& arguments) {
  const Value variants = arguments.IsNull(0) ? Value(Value::Items()) : arguments.Get(0);
  DataType type;
  for (const Value& variant : variants.items()) {
    if (!variant.is_null()) type = MergeVariantTypes(type, TypeOfVariant(VariantView(variant.text()).ToTree()));
  }
  return SpellVariantType(type);
}

constexpr Kernel kVariantKernels[] = {
    {"parse_json", Strict<ParseVariantFromJson>},
    {"try_parse_json", Strict<ParseVariantFromJson>},
    {"variant_get", StrictWithParsed<1, ReadVariantPath, FindVariantPart>},
    {"try_variant_get", StrictWithParsed<1, ReadVariantPath, FindVariantPart>},
    {"is_variant_null", Lenient<IsVariantNull>},
    {"to_variant_object", Strict<ToVariantObject>},
    {"variant_entries", Strict<VariantEntries>},
    {"schema_of_variant", Strict<SchemaOfVariant>},
    {"schema_of_variants", Lenient<SchemaOfVariants>},
};

}  // namespace

KernelTable VariantKernels() { return kVariantKernels; }

}  // namespace mlv::kernels
