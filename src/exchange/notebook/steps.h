#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "exchange/notebook/notebook.h"

// What "Run all" would do with a notebook.
namespace mlv::exchange {

enum class StepKind : uint8_t {
  kSql,
  kPython,         // A cell for Python to run.
  kRemark,         // A place that Fabric would not run either, such as a frozen cell.
  kOmission,       // Code that is passed over.
  kOmittedPython,  // Code that is passed over, and that Python could have run.
};

struct Step {
  /// Of a remark or an omission, only the place.
  Excerpt code;
  std::string remark;
  StepKind kind = StepKind::kSql;

  bool omits_code() const { return kind == StepKind::kOmission || kind == StepKind::kOmittedPython; }
  std::string Warning() const { return code.PlaceOf() + ": " + remark; }
};

/// With kRead, only the literal SQL of a Python cell is taken.
enum class PythonCells : uint8_t { kRead, kRun };

std::vector<Step> StepsOf(const Notebook& notebook, PythonCells python = PythonCells::kRead);

/// The cell without its magic, such as `%%sql`, and in the language that this names.
Cell WithoutMagic(const Cell& cell);

/// Adds the literal `spark.sql` and `spark.conf.set` calls that a cell makes for certain, and remarks on the rest.
/// False if the cell ends the notebook.
bool AddPythonSteps(const Excerpt& code, std::vector<Step>& steps);
/// Adds the cell for Python to run, less the lines that are IPython's, such as `%pip`.
void AddPythonCell(const Excerpt& code, std::vector<Step>& steps);

}  // namespace mlv::exchange
