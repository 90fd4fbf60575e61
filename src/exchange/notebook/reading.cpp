#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "base/text_file.h"
#include "exchange/notebook/notebook.h"

namespace mlv::exchange {
namespace {

constexpr std::string_view kWarehouseKernel = "sqldatawarehouse";

void TakeNotebookMetadata(const SortedJson& metadata, Notebook& notebook) {
  const SortedJson& dependencies = JsonAt(metadata, {metadata.contains("dependencies") ? "dependencies" : "trident"});
  notebook.lakehouse = StringAt(dependencies, {"lakehouse", "default_lakehouse_name"});
  if (dependencies.is_object()) notebook.dependencies = dependencies.dump();
  notebook.is_t_sql = StringAt(metadata, {"kernel_info", "name"}) == kWarehouseKernel;
}

/// Returns the language that the keys `language` and `language_group` of `metadata` name.
std::string LanguageIn(const SortedJson& metadata, const std::string& otherwise) {
  if (StringAt(metadata, {"language_group"}) == kWarehouseKernel) return "T-SQL";
  std::string language = ToLower(StringAt(metadata, {"language"}));
  if (language.empty()) language = ToLower(otherwise);
  if (language == "pyspark") return kPython;
  return language == "sql" ? kSparkSql : language;
}

bool IsJupyter(std::string_view name, std::string_view text) {
  return ToLower(name).ends_with(".ipynb") ||
         (Trim(text).starts_with('{') && text.find("\"cells\"") != std::string_view::npos);
}

Notebook ParseJupyter(const std::string& name, const std::string& text) {
  const SortedJson document = ParseJson(text, name);
  const SortedJson& cells = JsonAt(document, {"cells"});
  if (!cells.is_array()) throw Error(ErrorCode::kInvalidFile, name + " is not a notebook: it has no list of cells");
  Notebook notebook;
  const SortedJson& metadata = JsonAt(document, {"metadata"});
  TakeNotebookMetadata(metadata, notebook);
  const std::string language =
      LanguageIn(JsonAt(metadata, {"microsoft"}), StringAt(metadata, {"language_info", "name"}));
  for (size_t index = 0; index < cells.size(); ++index) {
    const SortedJson& cell = cells[index];
    if (StringAt(cell, {"cell_type"}) != "code") continue;
    const std::string code = WithLineFeeds(fmt::to_string(fmt::join(StringsAt(cell, {"source"}), "")));
    notebook.cells.push_back(
        {.code = Excerpt(fmt::format("{}, cell {}", name, index + 1), code),
         .language = LanguageIn(JsonAt(cell, {"metadata", "microsoft"}), language.empty() ? kPython : language),
         .is_frozen = IsTrueAt(cell, {"metadata", "run_control", "frozen"})});
  }
  return notebook;
}

/// Returns the comment marker of a notebook in Fabric's Git format, or nothing if the text is not in that format.
std::optional<std::string> FindCommentMark(std::string_view name, std::string_view text) {
  // Only a file of this name is searched beyond its first line. In any other, a later match may be part of a string.
  const bool is_named_so = std::filesystem::path(name).stem() == "notebook-content";
  for (const char* mark : {"--", "#", "//"}) {
    for (const char* opening : {"Fabric notebook source", "Synapse Analytics notebook source", "CELL *****"}) {
      const std::string line = fmt::format("{} {}", mark, opening);
      if (Trim(text).starts_with(line) || (is_named_so && text.find("\n" + line) != std::string::npos)) return mark;
    }
  }
  return std::nullopt;
}

/// Reads a notebook in Fabric's Git format, one section at a time.
class SectionReader {
 public:
  SectionReader(const Excerpt& file, std::string mark) : file_(file), mark_(std::move(mark)) {}

  Notebook ReadAll() && {
    for (const std::string_view line : Split(file_.text(), '\n')) {
      const std::string title = TitleOf(line);
      if (!title.empty()) {
        FinishSection();
        title_ = title;
      } else if (!lines_.empty() || !(Trim(line).empty() || IsHeading(line))) {
        lines_.push_back(line);
      }
    }
    FinishSection();
    return std::move(notebook_);
  }

 private:
  bool IsHeading(std::string_view line) const {
    return line.starts_with(mark_) && Trim(line).ends_with(" notebook source");
  }

  std::string TitleOf(std::string_view line) const {
    for (const char* title : {"CELL", "PARAMETERS CELL", "MARKDOWN", "METADATA"}) {
      const std::optional<std::string_view> rest = After(title, line);
      if (rest && rest->starts_with("*****") && Trim(*rest).find_first_not_of('*') == std::string_view::npos)
        return title;
    }
    return "";
  }

  /// Returns the rest of a line such as "# MAGIC rest", if the line starts with the comment marker and `word`.
  std::optional<std::string_view> After(std::string_view word, std::string_view line) const {
    const std::string start = fmt::format("{} {}", mark_, word);
    if (!line.starts_with(start) || (line.size() > start.size() && line[start.size()] != ' ')) return std::nullopt;
    return line.substr(std::min(start.size() + 1, line.size()));
  }

  size_t OffsetOf(std::string_view part) const { return part.data() - file_.text().data(); }

  void FinishSection() {
    if (title_.empty() || title_.ends_with("CELL")) {
      TakeCode();
    } else {
      if (title_ == "METADATA") TakeMetadata();
      described_.reset();
      NoteStrayText();
    }
    is_at_top_ = title_.empty() && lines_.empty();
    lines_.clear();
  }

  void TakeCode() {
    described_.reset();
    if (lines_.empty()) return;
    const bool is_magic = IsAllMagic();
    Excerpt code = file_.Part(OffsetOf(lines_.front()), 0);
    for (const std::string_view line : lines_) {
      const std::string_view own = is_magic ? After("MAGIC", line).value_or(line) : line;
      code.Append(file_.Part(OffsetOf(own), own.size() + 1));
    }
    const char* language = mark_ == "#" ? kPython : "scala";
    described_ = notebook_.cells.size();
    notebook_.cells.push_back({.code = std::move(code), .language = mark_ == "--" ? kSparkSql : language});
  }

  // In a cell that is only partly MAGIC, the MAGIC lines are comments. A magic among them would seem to run but would
  // not, so it is refused.
  bool IsAllMagic() const {
    if (std::ranges::all_of(lines_, [&](auto line) { return Trim(line).empty() || After("MAGIC", line); })) return true;
    for (const std::string_view line : lines_) {
      if (!After("MAGIC", line).value_or("").starts_with("%%")) continue;
      throw Error({.code = ErrorCode::kInvalidFile,
                   .message = file_.PlaceOf(OffsetOf(line)) + ": this notebook has a cell that is only partly MAGIC",
                   .hint = fmt::format("Start each line of the cell with `{} MAGIC`, or none.", mark_)});
    }
    return false;
  }

  void TakeMetadata() {
    std::string text;
    for (const std::string_view line : lines_) (text += After("META", line).value_or("")) += '\n';
    if (Trim(text).empty()) return;
    const SortedJson metadata = ParseJson(text, "the metadata at " + file_.PlaceOf(OffsetOf(lines_.front())));
    if (described_) {
      Cell& cell = notebook_.cells[*described_];
      cell.language = LanguageIn(metadata, cell.language);
      cell.is_frozen = IsTrueAt(metadata, {"frozen"});
    } else if (is_at_top_ || metadata.contains("dependencies") || metadata.contains("kernel_info")) {
      TakeNotebookMetadata(metadata, notebook_);
    }
  }

  void NoteStrayText() {
    const auto stray =
        std::ranges::find_if(lines_, [&](auto line) { return !Trim(line).empty() && !line.starts_with(mark_); });
    if (stray != lines_.end()) notebook_.cells.push_back({.code = file_.Part(OffsetOf(*stray), stray->size())});
  }

  const Excerpt& file_;
  std::string mark_;
  Notebook notebook_;
  std::string title_;
  std::vector<std::string_view> lines_;
  bool is_at_top_ = true;
  /// The index of the cell that a METADATA section would now describe.
  std::optional<size_t> described_;
};

bool IsPythonScript(std::string_view name) { return ToLower(name).ends_with(".py"); }

}  // namespace

std::string FindNotebookFile(const std::string& path) {
  for (const char* extension : {"py", "sql", "ipynb", "scala", "r"}) {
    const std::filesystem::path file = std::filesystem::path(path) / fmt::format("notebook-content.{}", extension);
    if (std::error_code ignored; !path.empty() && std::filesystem::exists(file, ignored)) return file.string();
  }
  return path;
}

bool IsNotebook(std::string_view name, std::string_view text) {
  return IsJupyter(name, text) || IsPythonScript(name) || FindCommentMark(name, text);
}

Notebook ParseNotebook(const std::string& name, const std::string& text) {
  if (IsJupyter(name, text)) return ParseJupyter(name, text);
  const Excerpt file(name, text);
  if (const auto mark = FindCommentMark(name, text)) return SectionReader(file, *mark).ReadAll();
  return {.cells = {{.code = file, .language = IsPythonScript(name) ? kPython : kSparkSql}}};
}

}  // namespace mlv::exchange
