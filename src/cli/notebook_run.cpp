#include "cli/notebook_run.h"

#include <algorithm>
#include <optional>

#include "base/error_code.h"
#include "cli/python_kernel.h"
#include "engine/spark/spark_engine.h"
#include "exchange/notebook/steps.h"
#include "lake/lake.h"
#include "statements/session.h"

namespace mlv::cli {
namespace {

using exchange::Step;
using exchange::StepKind;

bool HasStep(const std::vector<Step>& steps, StepKind kind) { return std::ranges::count(steps, kind, &Step::kind) > 0; }

[[noreturn]] void RefuseOmissions(const std::string& message, const std::vector<Step>& steps) {
  throw Error({.code = ErrorCode::kUnsupported,
               .message = message,
               .hint = HasStep(steps, StepKind::kOmittedPython)
                           ? "Run its Python with --allow-python, or add --skip-code if it is not needed."
                           : "If that is wanted, add --skip-code."});
}

}  // namespace

void RunNotebook(const NotebookRun& run, lake::Lake& lake, statements::Output& output) {
  const exchange::Notebook notebook = exchange::ParseNotebook(run.name, run.text);
  if (notebook.is_t_sql)
    throw Error(ErrorCode::kInvalidFile, run.name + " is a notebook of T-SQL, and not of Spark SQL");
  if (!notebook.lakehouse.empty()) lake.AddAlias(notebook.lakehouse);
  statements::Session session(lake);
  std::vector<Step> steps = exchange::StepsOf(notebook);
  std::optional<PythonKernel> python;
  if (HasStep(steps, StepKind::kOmittedPython) && engine::spark::IsPythonAllowed()) {
    steps = exchange::StepsOf(notebook, exchange::PythonCells::kRun);
    python.emplace(session, output);
  }
  bool has_omitted = false;
  for (const Step& step : steps) {
    if (!step.remark.empty()) output.Warn(step.Warning());
    has_omitted = has_omitted || step.omits_code();
    try {
      if (python && step.kind == StepKind::kPython && !python->RunCell(step.code.text())) break;
      if (step.kind != StepKind::kSql) continue;
      if (python) python->PrepareFor(step.code.text());
      session.Run(step.code.text(), output);
    } catch (const Error& error) {
      throw step.code.Locate(error);
    }
  }
  if (!python && !HasStep(steps, StepKind::kSql)) {
    throw Error({.code = ErrorCode::kInvalidFile,
                 .message = run.name + " has no SQL that can be run",
                 .hint = HasStep(steps, StepKind::kOmittedPython) ? "Run its Python with --allow-python." : ""});
  }
  if (has_omitted && !run.may_skip_code)
    RefuseOmissions("code of " + run.name + " was passed over, as the warnings say", steps);
}

}  // namespace mlv::cli
