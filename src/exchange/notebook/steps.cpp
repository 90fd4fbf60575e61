#include "exchange/notebook/steps.h"

#include <fmt/format.h>

#include "base/text.h"

namespace mlv::exchange {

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

namespace {

/// Returns why Fabric would not run the cell, or an empty string if it would.
std::string WhyNotRun(const Cell& cell, bool has_ended) {
  if (cell.language.empty()) return "text that is in no code cell";
  if (cell.is_frozen) return "a frozen cell";
  return has_ended ? "a cell after the notebook's exit" : "";
}

}  // namespace

std::vector<Step> StepsOf(const Notebook& notebook, PythonCells python) {
  std::vector<Step> found;
  bool has_ended = false;
  for (const Cell& written : notebook.cells) {
    if (Trim(written.code.text()).empty()) continue;
    const Cell cell = WithoutMagic(written);
    if (const std::string reason = WhyNotRun(written, has_ended); !reason.empty()) {
      found.push_back({written.code.Part(0, 0), "passed over " + reason, StepKind::kRemark});
    } else if (cell.language == kSparkSql) {
      found.push_back({cell.code});
    } else if (cell.language != kPython) {
      found.push_back(
          {written.code.Part(0, 0), fmt::format("passed over a {} cell", cell.language), StepKind::kOmission});
    } else if (python == PythonCells::kRun) {
      AddPythonCell(cell.code, found);
    } else {
      has_ended = !AddPythonSteps(cell.code, found);
    }
  }
  return found;
}

}  // namespace mlv::exchange
