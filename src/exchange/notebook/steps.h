#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "exchange/notebook/notebook.h"

// Turns a notebook into the steps that Fabric's "Run all" would take.
namespace mlv::exchange {

enum class StepKind : uint8_t {
  kSql,
  kPython,         // A cell for Python to run.
  kRemark,         // A note on something that Fabric would not run either, such as a frozen cell.
  kOmission,       // Code that is passed over.
  kOmittedPython,  // Code that is passed over, and that Python could have run.
};

struct Step {
  /// The code to run. For a remark or an omission it is empty, and only marks the place.
  Excerpt code;
  std::string remark;
  StepKind kind = StepKind::kSql;

  bool omits_code() const { return kind == StepKind::kOmission || kind == StepKind::kOmittedPython; }
  std::string Warning() const { return code.PlaceOf() + ": " + remark; }
};

/// Whether Python cells are run, or only read for their literal SQL.
enum class PythonCells : uint8_t { kRead, kRun };

std::vector<Step> StepsOf(const Notebook& notebook, PythonCells python = PythonCells::kRead);

/// Returns the cell without its magic, such as `%%sql`, and with the language that the magic names.
Cell WithoutMagic(const Cell& cell);

/// Adds a step for each unconditional `spark.sql` or `spark.conf.set` call with literal arguments, and omissions for
/// the other code. Returns false if the cell exits the notebook.
bool AddPythonSteps(const Excerpt& code, std::vector<Step>& steps);
/// Adds the cell for Python to run, without IPython's lines, such as `%pip`.
void AddPythonCell(const Excerpt& code, std::vector<Step>& steps);

}  // namespace mlv::exchange
