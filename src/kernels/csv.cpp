#include "base/csv_line.h"
#include "base/error_code.h"
#include "base/text.h"
#include "kernels/record_format.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

CsvLineFormat LineFormatOf(const RecordFormat& options, bool trims_by_default) {
  CsvLineFormat format;
  format.separator = options.Option("sep").value_or(options.Option("delimiter").value_or(format.separator));
  if (format.separator == "\\t") format.separator = "\t";
  if (format.separator.empty()) throw Error(ErrorCode::kInvalidParameter, "the separator of CSV cannot be empty");
  // An empty option gives the NUL character, which turns it off.
  format.quote = options.Option("quote").value_or("\"")[0];
  format.escape = options.Option("escape").value_or("\\")[0];
  format.trims_start = options.IsOn("ignoreleadingwhitespace", trims_by_default);
  format.trims_end = options.IsOn("ignoretrailingwhitespace", trims_by_default);
  return format;
}

class CsvToValue {
 public:
  explicit CsvToValue(const KernelCall& call) : type_(call.result) {}

  Value operator()(const Arguments& arguments) {
    if (!options_) {
      options_.emplace(RecordFormat::OptionsAt(arguments, 2), arguments.call().zone, PatternUse::kParse);
      format_ = LineFormatOf(*options_, /*trims_by_default=*/false);
    }
    const std::vector<std::optional<std::string>> fields = format_.Split(arguments.Text(0));
    const std::string null_text = options_->Option("nullvalue").value_or("");
    Value::Items items(type_.fields().size());
    bool fits = fields.size() == items.size();
    for (size_t index = 0; index < std::min(fields.size(), items.size()); ++index) {
      const std::optional<std::string>& text = fields[index];
      if (!text || *text == null_text) continue;
      std::optional<Value> value = options_->Read(*text, type_.fields()[index].type);
      fits = fits && value;
      items[index] = std::move(value).value_or(Value());
    }
    if (!fits) options_->ReportMalformed(arguments.Text(0), type_);
    return Value(std::move(items));
  }

 private:
  const DataType& type_;
  std::optional<RecordFormat> options_;
  CsvLineFormat format_;
};

class ValueToCsv {
 public:
  explicit ValueToCsv(const KernelCall& call) : fields_(call.arguments[0].fields()) {}

  std::optional<std::string> operator()(const Arguments& arguments) {
    if (!options_) {
      options_.emplace(RecordFormat::OptionsAt(arguments, 1), arguments.call().zone, PatternUse::kFormat);
      format_ = LineFormatOf(*options_, /*trims_by_default=*/true);
    }
    const Value record = arguments.Get(0);
    std::string line;
    for (size_t index = 0; index < fields_.size(); ++index) {
      const Value& item = record.items()[index];
      if (index > 0) line += format_.separator;
      line += item.is_null() ? options_->Option("nullvalue").value_or("")
                             : format_.Write(options_->Write(item, fields_[index].type));
    }
    return line.empty() ? std::nullopt : std::optional(std::move(line));
  }

 private:
  const Schema& fields_;
  std::optional<RecordFormat> options_;
  CsvLineFormat format_;
};

constexpr Kernel kCsvKernels[] = {
    {"from_csv", StrictObject<CsvToValue>},
    {"to_csv", StrictObject<ValueToCsv>},
};

}  // namespace

KernelTable CsvKernels() { return kCsvKernels; }

}  // namespace mlv::kernels
