// from_json and to_json. After the first argument come the constant options, each empty if it was not given.
#include <cmath>

#include "base/base64.h"
#include "base/calendar.h"
#include "base/datetime_pattern.h"
#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "base/variant_conversion.h"
#include "kernels/java_format.h"
#include "kernels/json_text.h"
#include "kernels/map_builder.h"
#include "kernels/record_format.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

/// `last_name` names the option that only the calling function has.
RecordFormat ReadJsonOptions(const Arguments& arguments, const char* last_name, PatternUse use) {
  RecordFormat::Options options;
  size_t index = 0;
  for (const char* name : {"dateformat", "timestampformat", "timestampntzformat", "timezone", last_name}) {
    if (!arguments.Text(++index).empty()) options[name] = arguments.Text(index);
  }
  return {std::move(options), arguments.call().zone, use};
}

/// The kernel from_json. A conversion returns nothing for a value that does not fit, which makes the enclosing field
/// NULL.
class JsonToValue {
 public:
  explicit JsonToValue(const KernelCall& call)
      : type_(call.result), corrupt_field_(std::ranges::find(type_.fields(), "_corrupt_record", &Field::name)) {
    if (corrupt_field_ != type_.fields().end() && !corrupt_field_->type.Is(TypeId::kString))
      throw Error(ErrorCode::kTypeMismatch, "the field `_corrupt_record` of `from_json` must be a STRING");
  }

  Value operator()(const Arguments& arguments) {
    if (!options_) options_ = ReadJsonOptions(arguments, "mode", PatternUse::kParse);
    const std::string_view text = arguments.Text(0);
    if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return {};
    has_bad_field_ = false;
    const std::optional<JsonNode> root = ReadJson(text, JsonDialect::kRecords);
    std::optional<Value> value = root ? ConvertRoot(*root) : std::nullopt;
    const bool is_malformed = !value || has_bad_field_;
    if (is_malformed) options_->ReportMalformed(text, type_);
    if (!type_.Is(TypeId::kStruct)) return std::move(value).value_or(Value());
    if (corrupt_field_ == type_.fields().end() && value) return std::move(*value);
    Value::Items fields = value ? value->items() : Value::Items(type_.fields().size());
    if (corrupt_field_ != type_.fields().end())
      fields[corrupt_field_ - type_.fields().begin()] = is_malformed ? Value(std::string(text)) : Value();
    return Value(std::move(fields));
  }

 private:
  using Kind = JsonNode::Kind;

  std::optional<Value> ConvertRoot(const JsonNode& root) {
    if (root.Is(Kind::kNull) && type_.IsNested()) return std::nullopt;
    const bool is_lone_element =
        root.Is(Kind::kObject) && type_.Is(TypeId::kArray) && type_.element().Is(TypeId::kStruct);
    return is_lone_element ? Value(Value::Items{ConvertStruct(root, type_.element())}) : Convert(root, type_);
  }

  std::optional<Value> Convert(const JsonNode& node, const DataType& type) {
    if (type.Is(TypeId::kVariant)) {
      const std::optional<VariantTree> variant = VariantOfJson(node);
      return variant ? std::optional(Value(EncodeVariant(*variant))) : std::nullopt;
    }
    if (node.Is(Kind::kNull)) return Value();
    if (type.Is(TypeId::kString)) return Value(TextOfJson(node));
    if (type.Is(TypeId::kStruct) && node.Is(Kind::kObject)) return ConvertStruct(node, type);
    if (type.Is(TypeId::kMap) && node.Is(Kind::kObject)) return ConvertItems(node, type.value());
    if (type.Is(TypeId::kArray) && node.Is(Kind::kArray)) return ConvertItems(node, type.element());
    if (type.Is(TypeId::kBoolean) && node.Is(Kind::kBoolean)) return Value(node.text == "true");
    if (node.Is(Kind::kString)) return ConvertString(node.text, type);
    if (node.Is(Kind::kInteger) && (type.IsIntegral() || type.Is(TypeId::kTimestamp)))
      return ConvertInteger(node.text, type);
    const bool is_number = node.Is(Kind::kInteger) || node.Is(Kind::kFloating);
    return is_number && type.IsNumeric() && !type.IsIntegral() ? ParseValue(node.text, type) : std::nullopt;
  }

  Value ConvertStruct(const JsonNode& object, const DataType& type) {
    Value::Items fields(type.fields().size());
    for (const JsonNode& item : object.items) {
      const auto field = std::ranges::find(type.fields(), item.key, &Field::name);
      if (field == type.fields().end()) continue;
      std::optional<Value> value = Convert(item, field->type);
      if (value) fields[field - type.fields().begin()] = std::move(*value);
      has_bad_field_ = has_bad_field_ || !value;
    }
    return Value(std::move(fields));
  }

  std::optional<Value> ConvertItems(const JsonNode& node, const DataType& item_type) {
    Value::Items items;
    for (const JsonNode& item : node.items) {
      std::optional<Value> value = Convert(item, item_type);
      if (!value) return std::nullopt;
      items.push_back(node.Is(Kind::kArray) ? std::move(*value)
                                            : Value(Value::Items{Value(item.key), std::move(*value)}));
    }
    return node.Is(Kind::kArray) ? Value(std::move(items)) : BuildMap(std::move(items), TypeId::kString);
  }

  static std::optional<Value> ConvertInteger(std::string_view text, const DataType& type) {
    const std::optional<int64_t> number = ParseInteger(text);
    if (!number) return std::nullopt;
    if (type.Is(TypeId::kTimestamp)) return Value(WrapIntegral(Int128{*number} * kMicrosPerSecond, TypeId::kLong));
    const bool is_unsigned_byte = type.Is(TypeId::kByte) && *number >= 0 && *number <= UINT8_MAX;
    if (!is_unsigned_byte && !FitsIntegral(*number, type.id())) return std::nullopt;
    return Value(WrapIntegral(*number, type.id()));
  }

  std::optional<Value> ConvertString(std::string text, const DataType& type) const {
    if (type.IsDatetime()) return ConvertDatetime(text, type);
    if (type.IsInterval() || type.Is(TypeId::kCalendarInterval)) return ParseValue(text, type);
    if (type.Is(TypeId::kBinary)) {
      const std::optional<std::string> bytes = ReadStrictBase64(text);
      return bytes && Trim(text).size() % 4 == 0 ? std::optional(Value(*bytes)) : std::nullopt;
    }
    if (type.Is(TypeId::kDecimal) && Trim(text) == text) {
      std::erase(text, ',');
      return ParseValue(text, type);
    }
    constexpr std::string_view kNotFinite[] = {"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"};
    return type.IsFloating() && std::ranges::count(kNotFinite, text) > 0 ? ParseValue(text, type) : std::nullopt;
  }

  std::optional<Value> ConvertDatetime(std::string_view text, const DataType& type) const {
    std::optional<Value> value = options_->Read(text, type);
    // Early versions of Spark wrote a date as a string with its number of days.
    if (!value && type.Is(TypeId::kDate) && !options_->Option("dateformat") && Trim(text) == text)
      return ConvertInteger(text, TypeId::kInt);
    return value;
  }

  const DataType& type_;
  /// The field that gets the text of a malformed record, or else the end of the fields.
  Schema::const_iterator corrupt_field_;
  std::optional<RecordFormat> options_;
  bool has_bad_field_ = false;
};

class ValueToJson {
 public:
  std::string_view operator()(const Arguments& arguments) {
    if (!options_) {
      options_ = ReadJsonOptions(arguments, "ignorenullfields", PatternUse::kFormat);
      skips_nulls_ = options_->IsOn("ignorenullfields", true);
    }
    json_.clear();
    Write(arguments.Get(0), arguments.type(0));
    return json_;
  }

 private:
  void Write(const Value& value, const DataType& type) {
    if (value.is_null()) {
      json_ += "null";
    } else if (type.IsNested()) {
      WriteItems(value.items(), type);
    } else if (type.IsDatetime()) {
      AppendJsonString(json_, options_->Write(value, type));
    } else if (type.Is(TypeId::kBinary)) {
      AppendJsonString(json_, WriteBase64(value.text()));
    } else if (type.Is(TypeId::kVariant)) {
      AppendVariantAsJson(json_, VariantView(value.text()).ToTree(), options_->zone());
    } else if (type.HoldsBytes() || type.IsInterval() || (type.IsFloating() && !std::isfinite(value.floating()))) {
      AppendJsonString(json_, FormatValue(value, type));
    } else {
      json_ += FormatValue(value, type, {}, SmallDecimals::kWithExponent);
    }
  }

  void WriteItems(const Value::Items& items, const DataType& type) {
    json_ += type.Is(TypeId::kArray) ? '[' : '{';
    const size_t start = json_.size();
    for (size_t index = 0; index < items.size(); ++index) {
      const Value& item = items[index];
      if (type.Is(TypeId::kStruct) && item.is_null() && skips_nulls_) continue;
      if (json_.size() > start) json_ += ',';
      if (type.Is(TypeId::kArray)) {
        Write(item, type.element());
      } else if (type.Is(TypeId::kMap)) {
        WriteMember(FormatAsJavaObject(item.items()[0], type.key()), item.items()[1], type.value());
      } else {
        WriteMember(type.fields()[index].name, item, type.fields()[index].type);
      }
    }
    json_ += type.Is(TypeId::kArray) ? ']' : '}';
  }

  void WriteMember(std::string_view key, const Value& value, const DataType& type) {
    AppendJsonString(json_, key);
    json_ += ':';
    Write(value, type);
  }

  std::optional<RecordFormat> options_;
  bool skips_nulls_ = true;
  std::string json_;
};

constexpr Kernel kJsonValueKernels[] = {
    {"from_json", StrictObject<JsonToValue>},
    {"to_json", StrictObject<ValueToJson>},
};

}  // namespace

KernelTable JsonValueKernels() { return kJsonValueKernels; }

}  // namespace mlv::kernels
