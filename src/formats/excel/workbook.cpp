#include "formats/excel/workbook.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "base/cancellation.h"
#include "base/text.h"
#include "base/value_text.h"
#include "formats/excel/shown_numbers.h"
#include "formats/limits.h"

namespace mlv::formats {
namespace {

constexpr unsigned kXmlOptions = pugi::parse_default | pugi::parse_ws_pcdata_single | pugi::parse_fragment;
/// The limit for a part that is held whole in memory, such as the shared texts.
constexpr size_t kMostXmlBytes = size_t{512} << 20U;
constexpr size_t kRowsOfSheet = 1'048'576;

// Some writers give every name a prefix, as in x:row.
std::string_view LocalName(std::string_view name) { return name.substr(name.find(':') + 1); }

std::vector<pugi::xml_node> ChildrenOf(const pugi::xml_node& parent, std::string_view name) {
  std::vector<pugi::xml_node> children;
  for (const pugi::xml_node& child : parent.children()) {
    if (LocalName(child.name()) == name) children.push_back(child);
  }
  return children;
}

pugi::xml_node ChildOf(const pugi::xml_node& parent, std::string_view name) {
  return parent.find_child([&](const pugi::xml_node& child) { return LocalName(child.name()) == name; });
}

/// XML cannot hold control characters, so Excel writes them as in _x000D_.
std::string WithoutEscapes(std::string_view text) {
  constexpr size_t kLength = 7;
  std::string plain;
  for (size_t start = text.find("_x"); start != std::string_view::npos; start = text.find("_x")) {
    const std::string_view escape = text.substr(start, kLength);
    const bool is_escape = escape.find_first_not_of("0123456789ABCDEF", 2) == kLength - 1 && escape.ends_with('_');
    plain += text.substr(0, is_escape ? start : start + 1);
    if (is_escape) AppendUtf8(plain, static_cast<char32_t>(std::stoi(std::string(escape.substr(2, 4)), nullptr, 16)));
    text.remove_prefix(start + (is_escape ? kLength : 1));
  }
  return plain += text;
}

/// Joins the runs of a text that has several styles. Its phonetic reading is left out.
std::string TextOfRuns(const pugi::xml_node& item) {
  std::string text = ChildOf(item, "t").text().get();
  for (const pugi::xml_node& run : ChildrenOf(item, "r")) text += ChildOf(run, "t").text().get();
  return WithoutEscapes(text);
}

/// Returns the column of a cell's address, counted from 0: 27 for "AB12".
size_t ColumnOfAddress(std::string_view address) {
  size_t column = 0;
  for (const char letter : address.substr(0, std::min<size_t>(address.find_first_of("0123456789"), 4)))
    column = (column * 26) + static_cast<size_t>(letter - 'A' + 1);
  return column - 1;
}

/// Returns the offset just after the last `</row>`, or 0.
size_t EndOfLastRow(std::string_view xml) {
  for (size_t name = xml.rfind("row>"); name != std::string_view::npos && name > 0;
       name = xml.rfind("row>", name - 1)) {
    const size_t tag = xml.rfind('<', name);
    if (tag == std::string_view::npos) return 0;
    const std::string_view inside = xml.substr(tag + 1, name + 2 - tag);
    if (inside.starts_with('/') && LocalName(inside.substr(1)) == "row") return name + 4;
  }
  return 0;
}

}  // namespace

Workbook::Workbook(const ZipArchive& archive, std::string name, char decimal_mark)
    : archive_(&archive), name_(std::move(name)), decimal_mark_(decimal_mark), parts_(archive.Names()) {
  pugi::xml_document xml;
  Parse("xl/_rels/workbook.xml.rels", xml);
  std::map<std::string, std::string> part_by_id;
  std::map<std::string, std::string> part_by_kind;
  for (const pugi::xml_node& link : ChildrenOf(xml.document_element(), "Relationship")) {
    const std::string target = link.attribute("Target").value();
    const std::string type = link.attribute("Type").value();
    const std::string kind = type.substr(type.rfind('/') + 1);
    part_by_kind[kind] = target.starts_with('/') ? target.substr(1) : "xl/" + target;
    if (kind == "worksheet") part_by_id[link.attribute("Id").value()] = part_by_kind[kind];
  }
  Parse(kWorkbookPart, xml);
  counts_from_1904_ = ChildOf(xml.document_element(), "workbookPr").attribute("date1904").as_bool();
  for (const pugi::xml_node& sheet : ChildrenOf(ChildOf(xml.document_element(), "sheets"), "sheet")) {
    const char* id = sheet.find_attribute([](const auto& key) { return LocalName(key.name()) == "id"; }).value();
    const std::string_view state = sheet.attribute("state").as_string("visible");
    if (part_by_id.contains(id))
      sheets_.push_back({sheet.attribute("name").value(), part_by_id[id], state != "visible"});
  }
  if (sheets_.empty()) RefuseDamage();
  Parse(part_by_kind["sharedStrings"], xml);
  for (const pugi::xml_node& item : ChildrenOf(xml.document_element(), "si")) shared_texts_.push_back(TextOfRuns(item));
  Parse(part_by_kind["styles"], xml);
  std::map<int, std::string> own_formats;
  for (const pugi::xml_node& format : ChildrenOf(ChildOf(xml.document_element(), "numFmts"), "numFmt"))
    own_formats[format.attribute("numFmtId").as_int()] = format.attribute("formatCode").value();
  for (const pugi::xml_node& style : ChildrenOf(ChildOf(xml.document_element(), "cellXfs"), "xf")) {
    const int id = style.attribute("numFmtId").as_int();
    formats_.push_back(own_formats.contains(id) ? WithoutLiterals(own_formats[id]) : BuiltInFormat(id));
  }
}

void Workbook::RefuseDamage() const { RefuseFile(name_, "the workbook is damaged"); }

void Workbook::Extract(std::string_view part, const ByteSink& sink) const {
  const auto found = std::ranges::find(parts_, part);
  if (found == parts_.end()) RefuseDamage();
  archive_->Extract(static_cast<size_t>(found - parts_.begin()), name_, sink);
}

void Workbook::Parse(std::string_view part, pugi::xml_document& document) const {
  document.reset();
  if (std::ranges::count(parts_, part) == 0) return;
  std::string xml;
  Extract(part, [&](std::string_view bytes) {
    xml += bytes;
    if (xml.size() > kMostXmlBytes) RefuseOverLimit(name_, "its texts take more than 512 MB", "Save it as CSV.");
  });
  if (!document.load_buffer(xml.data(), xml.size(), kXmlOptions)) RefuseDamage();
}

SheetCell Workbook::ReadCell(const pugi::xml_node& cell) const {
  const std::string_view type = cell.attribute("t").as_string("n");
  const std::string value = ChildOf(cell, "v").text().get();
  if (type == "inlineStr") return {.text = TextOfRuns(ChildOf(cell, "is")), .is_text = true};
  if (type == "str") return {.text = WithoutEscapes(value), .is_text = true};
  if (value.empty() && !ChildOf(cell, "f").empty()) {
    RefuseFile(name_, fmt::format("the formula in {} has never been computed", cell.attribute("r").value()),
               "Open the workbook in Excel, and save it.");
  }
  if (value.empty() || type == "e" || type == "d") return {.text = value};
  if (type == "b") return {.text = value == "0" ? "false" : "true"};
  if (type == "s") {
    const auto index = static_cast<size_t>(ParseInteger(value).value_or(-1));
    if (index >= shared_texts_.size()) RefuseDamage();
    return {.text = shared_texts_[index], .is_text = true};
  }
  const std::optional<double> number = ParseDouble(value);
  if (!number) RefuseDamage();
  const size_t style = cell.attribute("s").as_uint();
  const std::string_view format = style < formats_.size() ? std::string_view(formats_[style]) : "";
  if (std::optional<std::string> time = ShownTime(*number, format, counts_from_1904_))
    return {.text = *std::move(time)};
  std::string text = ShownNumber(value, *number, format);
  std::ranges::replace(text, '.', decimal_mark_);
  return {.text = text};
}

void Workbook::ReadRows(std::string_view xml, size_t& last_row,
                        const std::function<void(const SheetRow&)>& consume) const {
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size(), kXmlOptions, pugi::encoding_utf8)) RefuseDamage();
  for (const pugi::xml_node& node : ChildrenOf(document, "row")) {
    SheetRow row{.number = node.attribute("r").as_ullong(last_row + 1)};
    if (row.number <= last_row || row.number > kRowsOfSheet) RefuseDamage();
    last_row = row.number;
    size_t next_column = 0;
    for (const pugi::xml_node& element : ChildrenOf(node, "c")) {
      SheetCell cell = ReadCell(element);
      cell.column = element.attribute("r").empty() ? next_column : ColumnOfAddress(element.attribute("r").value());
      if (cell.column < next_column || cell.column >= kMostColumns) RefuseDamage();
      next_column = cell.column + 1;
      if (!cell.text.empty()) row.cells.push_back(std::move(cell));
    }
    if (!row.cells.empty()) consume(row);
  }
}

// A sheet's XML may be many times as large as its rows, so it is parsed some rows at a time.
void Workbook::Read(const Sheet& sheet, const std::function<void(const SheetRow&)>& consume) const {
  std::string xml;
  size_t last_row = 0;
  bool is_in_rows = false;
  Extract(sheet.part, [&](std::string_view bytes) {
    ThrowIfCancelled();
    xml += bytes;
    if (xml.size() > kLongestRow) RefuseOverLimit(name_, "a row of the sheet is too long");
    if (!is_in_rows) {
      const size_t tag_end = xml.find('>', std::min(xml.find("sheetData"), xml.size()));
      is_in_rows = tag_end != std::string::npos;
      if (!is_in_rows) return;
      xml.erase(0, tag_end + 1);
    }
    const size_t end = EndOfLastRow(std::string_view(xml).substr(0, xml.find("sheetData>")));
    ReadRows(std::string_view(xml).substr(0, end), last_row, consume);
    xml.erase(0, end);
  });
  if (!is_in_rows || xml.find("worksheet>") == std::string::npos) RefuseDamage();
}

}  // namespace mlv::formats
