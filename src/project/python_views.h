#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "project/project.h"

namespace mlv::project {

/// Runs the Python `files` that declare PySpark views, and passes each view to `declare` as a file of SQL. A view's SQL
/// depends on the columns of its sources, which are looked up in the project and then in `lake`.
void ReadPythonViews(Project& project, lake::Lake& lake, const std::vector<std::string>& files,
                     const std::function<void(std::shared_ptr<const SourceFile>)>& declare);

/// Whether Python code imports `dlt` or `pyspark.pipelines`.
bool IsPipelineCode(std::string_view code);

}  // namespace mlv::project
