#include <fmt/format.h>

#include <algorithm>

#include "base/csv_line.h"
#include "base/datetime_text.h"
#include "base/error.h"
#include "base/text.h"
#include "base/value_text.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/json_schema.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

constexpr std::string_view kCommonOptions = "mode dateformat timestampformat timestampntzformat timezone nullvalue";
constexpr std::string_view kCsvOptions = "sep delimiter quote escape ignoreleadingwhitespace ignoretrailingwhitespace";
constexpr std::string_view kXmlOptions = "rowtag attributeprefix valuetag";

bool IsForCsv(const CallSite& call) { return call.function->name.ends_with("csv"); }

/// Refuses any option that is not implemented, since ignoring one would silently change the result.
void CheckRecordOptions(const CallSite& call, size_t index) {
  if (index >= call.arguments.size()) return;
  const ExpressionPtr& options = call.arguments[index];
  if (!IsCallOf(*options, "map")) ThrowBadArguments(call, "its options must be written as map('name', 'value', ...)");
  for (size_t key = 0; key < options->children.size(); key += 2) {
    const std::string name = RequireConstantString(options->children[key], "the name of an option");
    const std::string value = RequireConstantString(options->children[key + 1], "the value of an option");
    const auto is_in = [&](std::string_view known) { return std::ranges::count(Split(known, ' '), ToLower(name)) > 0; };
    if (!is_in(kCommonOptions) && !is_in(IsForCsv(call) ? kCsvOptions : kXmlOptions))
      ThrowUnsupported(fmt::format("the option {} of {}", Quote(name), Quote(call.name)));
    if (EqualsIgnoreCase(name, "mode") && EqualsIgnoreCase(value, "DROPMALFORMED"))
      ThrowBadArguments(call, "its mode must be PERMISSIVE or FAILFAST");
  }
}

void CheckRecordFields(const CallSite& call, const DataType& record) {
  for (const Field& field : record.fields()) {
    const DataType& type = field.type;
    const bool is_odd = type.Is(TypeId::kVariant) || type.Is(TypeId::kBinary) || field.name == "_corrupt_record" ||
                        (type.Is(TypeId::kMap) && !type.key().Is(TypeId::kString)) ||
                        (type.Is(TypeId::kArray) && !record.Is(TypeId::kStruct));
    if (is_odd || (type.IsNested() && (IsForCsv(call) || type.fields().empty())))
      ThrowUnsupported(fmt::format("the {} field {} in {}", type.ToSql(), Quote(field.name), Quote(call.name)));
    CheckRecordFields(call, type);
  }
}

ExpressionPtr TypeReadRecord(CallSite& call) {
  call.result = ParseJsonSchema(RequireConstantString(call.arguments[1], "the schema"));
  if (!call.result.Is(TypeId::kStruct)) ThrowUnsupported(fmt::format("{} of anything but a struct", Quote(call.name)));
  CheckRecordFields(call, call.result);
  CheckRecordOptions(call, 2);
  return nullptr;
}

ExpressionPtr CheckWrittenRecord(CallSite& call) {
  if (!call.arguments[0]->type.Is(TypeId::kStruct)) ThrowBadArguments(call, "it needs a struct");
  CheckRecordFields(call, call.arguments[0]->type);
  CheckRecordOptions(call, 1);
  return nullptr;
}

DataType TypeOfCsvField(const std::string& text) {
  if (const std::optional<int64_t> whole = Trim(text) == text ? ParseInteger(text) : std::nullopt)
    return FitsIntegral(*whole, TypeId::kInt) ? TypeId::kInt : TypeId::kLong;
  if (!text.empty() && text.size() <= DataType::kMaxPrecision && std::ranges::all_of(text, IsDigit))
    return DataType::Decimal(static_cast<int>(text.size()), 0);
  if (ParseDouble(text)) return TypeId::kDouble;
  if (text.size() == std::string_view("2000-01-01").size() && ParseDate(text)) return TypeId::kDate;
  if (ParseTimestamp(text)) return TypeId::kTimestamp;
  return EqualsIgnoreCase(text, "true") || EqualsIgnoreCase(text, "false") ? TypeId::kBoolean : TypeId::kString;
}

ExpressionPtr FoldSchemaOfCsv(CallSite& call) {
  CsvLineFormat format;
  CheckRecordOptions(call, 1);
  const Expressions options = call.arguments.size() > 1 ? call.arguments[1]->children : Expressions();
  for (size_t key = 0; key < options.size(); key += 2) {
    const std::string name = ToLower(RequireConstantString(options[key], "the name of an option"));
    if (name != "sep" && name != "delimiter")
      ThrowUnsupported(fmt::format("the option {} of `schema_of_csv`", Quote(name)));
    format.separator = RequireConstantString(options[key + 1], "the separator");
    if (format.separator.empty()) ThrowBadArguments(call, "the separator cannot be empty");
  }
  Schema fields;
  for (const auto& text : format.Split(RequireConstantString(call.arguments[0], "the example")))
    fields.push_back({.name = fmt::format("_c{}", fields.size()), .type = TypeOfCsvField(text.value_or(""))});
  return MakeString(DataType::Struct(std::move(fields)).ToSql());
}

constexpr std::string_view kTextAndSchema = "text string, schema const string -> struct";
constexpr std::string_view kTextSchemaAndOptions =
    "text string, schema const string, options const map<K, V> -> struct";
constexpr std::string_view kRecord = "record struct -> string";
constexpr std::string_view kRecordAndOptions = "record struct, options const map<K, V> -> string";

constexpr FunctionSpec kRecordFunctions[] = {
    {.name = "from_csv",
     .summary =
         "A line of CSV as a struct of a schema such as 'a INT, b STRING', with NULL for what does not fit. The "
         "options are sep, quote, escape, nullValue, ignoreLeadingWhiteSpace, ignoreTrailingWhiteSpace and those "
         "of `from_json`.",
     .forms = {{.signature = kTextAndSchema, .duckdb = "@from_csv", .refine = TypeReadRecord},
               {.signature = kTextSchemaAndOptions, .duckdb = "@from_csv", .refine = TypeReadRecord}},
     .display = "from_csv({0})"},
    {.name = "to_csv",
     .summary = "The struct as a line of CSV, with the options of `from_csv`.",
     .forms = {{.signature = kRecord, .duckdb = "@to_csv", .refine = CheckWrittenRecord},
               {.signature = kRecordAndOptions, .duckdb = "@to_csv", .refine = CheckWrittenRecord}},
     .display = "to_csv({0})"},
    {.name = "schema_of_csv",
     .summary = "A schema for `from_csv` that fits the example. The one option is sep.",
     .forms = {{.signature = "example const string -> string", .refine = FoldSchemaOfCsv},
               {.signature = "example const string, options const map<K, V> -> string", .refine = FoldSchemaOfCsv}},
     .display = "schema_of_csv({0})"},
    {.name = "from_xml",
     .summary = "An XML element as a struct. An attribute `a` is the field `_a`, and the element's own text `_VALUE`. "
                "The options are attributePrefix, valueTag, nullValue and those of `from_json`.",
     .forms = {{.signature = kTextAndSchema, .duckdb = "@from_xml", .refine = TypeReadRecord},
               {.signature = kTextSchemaAndOptions, .duckdb = "@from_xml", .refine = TypeReadRecord}},
     .display = "from_xml({0})"},
    {.name = "to_xml",
     .summary = "The struct as an XML element, with the options of `from_xml` and rowTag.",
     .forms = {{.signature = kRecord, .duckdb = "@to_xml", .refine = CheckWrittenRecord},
               {.signature = kRecordAndOptions, .duckdb = "@to_xml", .refine = CheckWrittenRecord}},
     .display = "to_xml({0})"},
    {.name = "xpath",
     .summary = "The values of the text nodes and attributes that an XPath finds.",
     .forms = {{"xml string, path const string -> array<string>", "@xpath"}}},
    {.name = "xpath_string",
     .summary = "The result of an XPath as text.",
     .forms = {{"xml string, path const string -> string", "@xpath"}}},
    {.name = "xpath_boolean",
     .summary = "The result of an XPath as a BOOLEAN.",
     .forms = {{"xml string, path const string -> boolean", "@xpath"}}},
    {.name = "xpath_short",
     .summary = "The result of an XPath as a SMALLINT.",
     .forms = {{"xml string, path const string -> smallint", "@xpath"}}},
    {.name = "xpath_int",
     .summary = "The result of an XPath as an INT.",
     .forms = {{"xml string, path const string -> int", "@xpath"}}},
    {.name = "xpath_long",
     .summary = "The result of an XPath as a BIGINT.",
     .forms = {{"xml string, path const string -> bigint", "@xpath"}}},
    {.name = "xpath_float",
     .summary = "The result of an XPath as a FLOAT.",
     .forms = {{"xml string, path const string -> float", "@xpath"}}},
    {.name = "xpath_double",
     .aliases = "xpath_number",
     .summary = "The result of an XPath as a DOUBLE.",
     .forms = {{"xml string, path const string -> double", "@xpath"}}},
};

}  // namespace

FunctionTable RecordFunctions() { return kRecordFunctions; }

}  // namespace mlv::plan
