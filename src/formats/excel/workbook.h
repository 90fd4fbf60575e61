#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/files/zip_archive.h"

namespace pugi {
class xml_document;  // NOLINT(readability-identifier-naming): the library's name
class xml_node;      // NOLINT(readability-identifier-naming): the library's name
}  // namespace pugi

namespace mlv::formats {

inline constexpr std::string_view kWorkbookPart = "xl/workbook.xml";

struct SheetCell {
  size_t column = 0;
  /// The value. Numbers and times are spelled as a CSV file would have them.
  std::string text;
  bool is_text = false;
};

struct SheetRow {
  /// The row's number, counted from 1.
  size_t number = 0;
  /// The cells that have a value.
  std::vector<SheetCell> cells;
};

/// A workbook in Excel's XML format, read with libzip and pugixml. Its methods throw kInvalidFile.
class Workbook {
 public:
  struct Sheet {
    std::string name;
    std::string part;
    bool is_hidden = false;
  };

  /// The archive must outlive the workbook.
  Workbook(const ZipArchive& archive, std::string name, char decimal_mark);

  const std::vector<Sheet>& sheets() const { return sheets_; }
  /// Passes the rows that have a value to `consume`, in order. Only a few are in memory at a time.
  void Read(const Sheet& sheet, const std::function<void(const SheetRow&)>& consume) const;

 private:
  void Extract(std::string_view part, const ByteSink& sink) const;
  /// Leaves the document empty if there is no such part.
  void Parse(std::string_view part, pugi::xml_document& document) const;
  void ReadRows(std::string_view xml, size_t& last_row, const std::function<void(const SheetRow&)>& consume) const;
  SheetCell ReadCell(const pugi::xml_node& cell) const;
  [[noreturn]] void RefuseDamage() const;

  const ZipArchive* archive_;
  std::string name_;
  char decimal_mark_;
  std::vector<std::string> parts_;
  std::vector<Sheet> sheets_;
  std::vector<std::string> shared_texts_;
  /// The number format of each style.
  std::vector<std::string> formats_;
  bool counts_from_1904_ = false;
};

}  // namespace mlv::formats
