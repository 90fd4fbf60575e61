// from_json and to_json. After the first argument come the constant options, each empty if it was not given.
#include <fmt/format.h>

#include <cmath>

#include "base/base64.h"
#include "base/calendar.h"
#include "base/datetime_pattern.h"
#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "base/variant_conversion.h"
#include "kernels/characters.h"
#include "kernels/java_format.h"
#include "kernels/json_text.h"
#include "kernels/map_builder.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

class JsonOptions {
 public:
  JsonOptions(const Arguments& arguments, PatternUse use)
      : zone_(arguments.Text(4).empty() ? arguments.call().zone : TimeZone::Get(arguments.Text(4))),
        own_option_(ToLower(arguments.Text(5))) {
    constexpr std::string_view kWritten[] = {"yyyy-MM-dd", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "yyyy-MM-dd'T'HH:mm:ss.SSS"};
    for (const std::string_view standard : kWritten) {
      const std::string_view given = arguments.Text(patterns_.size() + 1);
      patterns_.push_back(given.empty() && use == PatternUse::kParse
                              ? DatetimePattern()
                              : CompileDatetimePattern(given.empty() ? standard : given, use));
    }
  }

  /// Returns the pattern for a date or timestamp type. It is empty if text is to be read as CAST reads it.
  const DatetimePattern& PatternFor(const DataType& type) const {
    return patterns_.at(static_cast<size_t>(type.id()) - static_cast<size_t>(TypeId::kDate));
  }
  TimeZone ZoneFor(const DataType& type) const { return type.Is(TypeId::kTimestamp) ? zone_ : TimeZone(); }
  /// from_json's mode or to_json's ignoreNullFields, in lower case.
  const std::string& own_option() const { return own_option_; }

 private:
  std::vector<DatetimePattern> patterns_;
  TimeZone zone_;
  std::string own_option_;
};

/// The kernel from_json. A conversion returns nothing for a value that does not fit, which makes the enclosing field
/// NULL.
class JsonToValue {
 public:
  explicit JsonToValue(const KernelCall& call) : type_(call.result) {}

  Value operator()(const Arguments& arguments) {
    if (!options_) options_.emplace(arguments, PatternUse::kParse);
    const std::string_view text = arguments.Text(0);
    if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return {};
    has_bad_field_ = false;
    const std::optional<JsonNode> root = ReadJson(text, JsonDialect::kRecords);
    std::optional<Value> value = root ? ConvertRoot(*root) : std::nullopt;
    if ((!value || has_bad_field_) && options_->own_option() == "failfast") {
      throw Error({.code = ErrorCode::kMalformedRecord,
                   .message = fmt::format("{} is not JSON of the type {}", QuoteString(FirstCharacters(text, 200)),
                                          type_.ToSql()),
                   .hint = "Without the mode FAILFAST, from_json gives NULL instead."});
    }
    if (value) return std::move(*value);
    return type_.Is(TypeId::kStruct) ? Value(Value::Items(type_.fields().size())) : Value();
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
    const DatetimePattern& pattern = options_->PatternFor(type);
    if (pattern.empty()) return ConvertUnformattedDatetime(text, type);
    const std::optional<ParsedDatetime> parsed = ParseWithPattern(pattern, text);
    if (!parsed) return std::nullopt;
    if (type.Is(TypeId::kDate)) return Value(FloorDivide(parsed->local, kMicrosPerDay));
    if (type.Is(TypeId::kTimestampNtz)) return parsed->zone ? std::nullopt : std::optional(Value(parsed->local));
    return Value(parsed->zone.value_or(options_->ZoneFor(type)).ToInstant(parsed->local));
  }

  std::optional<Value> ConvertUnformattedDatetime(std::string_view text, const DataType& type) const {
    // Spark would take the current date, and a view could not know that its rows depend on it.
    if (type.Is(TypeId::kTimestamp) && ParseBareTime(text)) {
      ThrowUnsupported("reading a time of day without a date as a TIMESTAMP in `from_json`");
    }
    // Unlike CAST, this refuses a zone for a TIMESTAMP_NTZ. Text that has one means the same in any other.
    if (type.Is(TypeId::kTimestampNtz) && ParseTimestamp(text) == ParseTimestamp(text, TimeZone::Get("+01:00")))
      return std::nullopt;
    std::optional<Value> value = ParseValue(text, type, options_->ZoneFor(type));
    // Early versions of Spark wrote a date as a string with its number of days.
    if (!value && type.Is(TypeId::kDate) && Trim(text) == text) return ConvertInteger(text, TypeId::kInt);
    return value;
  }

  const DataType& type_;
  std::optional<JsonOptions> options_;
  bool has_bad_field_ = false;
};

class ValueToJson {
 public:
  std::string_view operator()(const Arguments& arguments) {
    if (!options_) options_.emplace(arguments, PatternUse::kFormat);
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
      const int64_t micros = type.Is(TypeId::kDate) ? value.integer() * kMicrosPerDay : value.integer();
      AppendJsonString(json_, FormatWithPattern(options_->PatternFor(type), micros, options_->ZoneFor(type)));
    } else if (type.Is(TypeId::kBinary)) {
      AppendJsonString(json_, WriteBase64(value.text()));
    } else if (type.Is(TypeId::kVariant)) {
      AppendVariantAsJson(json_, VariantView(value.text()).ToTree(), options_->ZoneFor(TypeId::kTimestamp));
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
      if (type.Is(TypeId::kStruct) && item.is_null() && options_->own_option() != "false") continue;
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

  std::optional<JsonOptions> options_;
  std::string json_;
};

constexpr Kernel kJsonValueKernels[] = {
    {"from_json", StrictObject<JsonToValue>},
    {"to_json", StrictObject<ValueToJson>},
};

}  // namespace

KernelTable JsonValueKernels() { return kJsonValueKernels; }

}  // namespace mlv::kernels
