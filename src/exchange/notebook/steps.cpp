#include "exchange/notebook/steps.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "statements/session.h"

namespace mlv::exchange {
namespace {

/// The cell without its magic, such as `%%sql`, and in the language that this names.
Cell WithoutMagic(const Cell& cell) {
  const std::string& text = cell.code.text();
  for (const std::string_view written : Split(text, '\n')) {
    const std::string_view line = Trim(written);
    if (line.empty() || line.starts_with('#') || line.starts_with("--")) continue;
    if (!line.starts_with("%%")) break;
    const std::string magic = ToLower(line.substr(0, line.find_first_of(" \t")));
    const size_t start = line.data() - text.data();
    if (magic == "%%sql") return {.code = cell.code.Part(start + magic.size()), .language = kSparkSql};
    if (magic == "%%pyspark" || magic == "%%python")
      return {.code = cell.code.Part(start + line.size()), .language = kPython};
    return {.code = cell.code, .language = magic};
  }
  return cell;
}

std::string WhyPassedOver(const Cell& cell, const std::string& language, bool has_ended) {
  if (cell.language.empty()) return "text that is in no code cell";
  if (cell.is_frozen) return "a frozen cell";
  if (has_ended) return "a cell after the notebook's exit";
  return language == kSparkSql || language == kPython ? "" : fmt::format("a {} cell", language);
}

}  // namespace

std::vector<Step> StepsOf(const Notebook& notebook) {
  std::vector<Step> found;
  bool has_ended = false;
  for (const Cell& written : notebook.cells) {
    if (Trim(written.code.text()).empty()) continue;
    const Cell cell = WithoutMagic(written);
    if (const std::string reason = WhyPassedOver(written, cell.language, has_ended); !reason.empty()) {
      found.push_back({written.code.Part(0, 0), "passed over " + reason});
    } else if (cell.language == kSparkSql) {
      found.push_back({cell.code});
    } else {
      has_ended = !AddPythonSteps(cell.code, found);
    }
  }
  return found;
}

void RunNotebook(const std::string& name, const std::string& text, lake::Lake& lake, statements::Output& output) {
  const Notebook notebook = ParseNotebook(name, text);
  if (notebook.is_t_sql) throw Error(ErrorCode::kInvalidFile, name + " is a notebook of T-SQL, and not of Spark SQL");
  if (!notebook.lakehouse.empty()) lake.AddAlias(notebook.lakehouse);
  statements::Session session(lake);
  const std::vector<Step> steps = StepsOf(notebook);
  for (const Step& step : steps) {
    if (!step.remark.empty()) output.Warn(step.Warning());
    try {
      session.Run(step.sql.text(), output);
    } catch (const Error& error) {
      throw step.sql.Locate(error);
    }
  }
  if (std::ranges::none_of(steps, [](const Step& step) { return step.remark.empty(); }))
    throw Error(ErrorCode::kInvalidFile, name + " has no SQL that can be run");
}

}  // namespace mlv::exchange
