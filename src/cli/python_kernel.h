#pragma once

#include <string>

#include "base/json.h"
#include "base/work_folder.h"
#include "engine/python_child.h"
#include "statements/session.h"

namespace mlv::cli {

/// A Python process that runs the cells of one notebook (python/lakeviews/_pyspark/kernel.py). Its `spark` sends SQL
/// back to the session of the SQL cells.
class PythonKernel {
 public:
  PythonKernel(statements::Session& session, statements::Output& output) : session_(session), output_(output) {}

  /// Runs a cell, and returns false if it ends the notebook. An error has its position in `code`.
  bool RunCell(const std::string& code);
  /// Makes the temporary views that Python created available to a SQL cell that names them.
  void PrepareFor(const std::string& sql);

 private:
  /// Sends a request, serves Python's messages until the request is done, and returns the last message.
  Json Converse(const Json& request);
  Json RunForPython(const std::string& sql, bool is_displayed);

  statements::Session& session_;
  statements::Output& output_;
  /// Holds the rows of one result at a time, which Python reads from there.
  WorkFolder folder_;
  engine::PythonChild child_{"lakeviews._pyspark.kernel", "a notebook's Python"};
};

}  // namespace mlv::cli
