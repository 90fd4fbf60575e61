#include "formats/input.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/scanning.h"
#include "base/text.h"
#include "formats/excel/sheet_text.h"
#include "formats/files/encoding.h"
#include "formats/files/unpack.h"
#include "formats/formats.h"
#include "formats/input_files.h"
#include "formats/limits.h"

namespace mlv::formats {
namespace {

using engine::FileFormat;

std::string_view FormatName(FileFormat format) {
  return std::array<std::string_view, 3>{"CSV", "JSON", "Parquet"}.at(static_cast<size_t>(format));
}

std::string_view WithoutLeadingBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

/// A header such as "[id],[name]", or a first field such as "{9AADCB0D-36CF}", is not JSON.
bool StartsAsJson(std::string_view text) {
  if (ConsumePrefix(text, "[")) {
    text = WithoutLeadingBlanks(text);
    if (text.starts_with(']')) return true;
  }
  if (!ConsumePrefix(text, "{")) return false;
  text = WithoutLeadingBlanks(text);
  return text.starts_with('"') || text.starts_with('}');
}

/// Counts the Parquet columns that these fields need.
size_t CountLeafColumns(const Schema& fields) {
  size_t count = 0;
  for (const Field& field : fields) count += field.type.IsNested() ? CountLeafColumns(field.type.fields()) : 1;
  return count;
}

/// Finds the format of the files from their content, decodes text to UTF-8, and leaves out empty files.
class FilePreparer {
 public:
  explicit FilePreparer(Inspection& inspection) : inspection_(inspection), format_(inspection.options().format) {}

  void Add(const DataFile& file) {
    const FileBytes bytes(file);
    const std::string_view content = bytes.view();
    const FileFormat named = inspection_.options().format.value_or(FormatOfName(file.name).value_or(FileFormat::kCsv));
    if (content.empty()) {
      inspection_.Note(file, "There are no rows.");
    } else if (content.starts_with("PAR1") && content.ends_with("PAR1")) {
      Accept(file, FileFormat::kParquet, content.size());
    } else if (named == FileFormat::kParquet) {
      RefuseFile(file.name, "this is not a whole Parquet file", "It may have been cut short.");
    } else {
      AddText(DecodeToUtf8(inspection_, file), named);
    }
  }

  Input Inspect() {
    inspection_.StartStage("reading", bytes_);
    // Without files, any format gives the known columns and no rows.
    if (files_.empty() || format_ == FileFormat::kCsv) return InspectCsv(inspection_, files_);
    return format_ == FileFormat::kJson ? InspectJson(inspection_, files_) : InspectParquet(inspection_, files_);
  }

 private:
  void AddText(const DataFile& file, FileFormat named) {
    const FileBytes bytes(file);
    const std::string_view text = WithoutLeadingBlanks(bytes.view().substr(StartOfText(bytes.view())));
    if (text.empty()) {
      inspection_.Note(file, "There are no rows.");
      return;
    }
    if (text.starts_with("```")) {
      bytes.RefuseAt(bytes.view().size() - text.size(), "the data stands in a Markdown code fence",
                     "Remove the lines of backticks.");
    }
    Accept(file, !inspection_.options().format && StartsAsJson(text) ? FileFormat::kJson : named, bytes.view().size());
  }

  void Accept(const DataFile& file, FileFormat format, size_t size) {
    if (format_ && format != *format_) {
      RefuseFile(file.name,
                 fmt::format("this is {}, not {}{}", FormatName(format), FormatName(*format_),
                             files_.empty() ? "" : " like " + files_[0].name),
                 fmt::format("Files that are read together must have one format. In a folder, {} picks one.",
                             inspection_.Option("format")));
    }
    format_ = format;
    files_.push_back(file);
    bytes_ += static_cast<int64_t>(size);
  }

  Inspection& inspection_;
  std::optional<FileFormat> format_;
  std::vector<DataFile> files_;
  int64_t bytes_ = 0;
};

bool IsOfWorkbooks(const InputRequest& request) {
  if (request.files.empty()) return IsWorkbook("", request.options);
  return std::ranges::all_of(request.files,
                             [&](const InputPath& file) { return IsWorkbook(file.label, request.options); });
}

Input InspectFiles(duck::Database& database, const InputRequest& request, const ReadOptions* workbook_options) {
  Inspection inspection(database, request, workbook_options);
  FilePreparer preparer(inspection);
  inspection.StartStage("opening", 0);
  for (const InputPath& given : request.files) {
    const DataFile packed = MakeDataFile(std::filesystem::absolute(given.path), given.label, given.label);
    for (const DataFile& file : Unpack(inspection, packed)) {
      if (workbook_options != nullptr && file.path == packed.path && !given.is_unpacked)
        RefuseFile(file.name, "this is not a workbook of Excel",
                   fmt::format("If it is text, give {}.", inspection.Option("format", "csv")));
      preparer.Add(file);
    }
    inspection.Advance(0);
  }
  Input input = preparer.Inspect();
  const size_t columns = CountLeafColumns(plan::SchemaOf(*input.rows)) - (request.path_column.empty() ? 0 : 1);
  if (columns > kMostColumns && !request.files.empty()) {
    RefuseOverLimit(NameSomeFiles(request.files[0].label, request.files.size()),
                    fmt::format("there are {} columns and fields, and the limit is {}", WithThousands(columns),
                                WithThousands(kMostColumns)));
  }
  return input;
}

}  // namespace

bool IsWorkbook(std::string_view file_name, const ReadOptions& options) {
  return options.format ? options.format == FileFormat::kExcel : MayHoldFormat(file_name, FileFormat::kExcel);
}

Input InspectInput(duck::Database& database, const InputRequest& request) {
  if (!IsOfWorkbooks(request)) return InspectFiles(database, request, nullptr);
  InputRequest of_text = request;
  of_text.options = OptionsOfSheetText(request.options);
  return InspectFiles(database, of_text, &request.options);
}

}  // namespace mlv::formats
