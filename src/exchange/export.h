#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "exchange/notebook/notebook.h"
#include "project/draft.h"

// Exports a project for Fabric or dbt. These functions need a draft that has bound every declaration without error.
namespace mlv::exchange {

/// The text by which a later export recognises an exported file, and so knows that it may replace the file.
inline constexpr const char* kExportMark = "Written by `mlv export`";

/// Makes a notebook with a cell that creates the schemas, and then a cell for each declaration in dependency order.
NewNotebook NotebookOfProject(const project::Project& project, project::Draft& draft);

/// Lists what Fabric would refuse or ignore, each as a warning with its file and line.
std::vector<std::string> FindFabricFaults(const project::Project& project, project::Draft& draft);

/// Returns a sources.yml that lists the materialized views.
std::string DbtSourcesOfProject(const project::Project& project, project::Draft& draft);

enum class ExportForm : uint8_t { kByName, kSql, kPython, kJupyter, kDbt };

struct ExportRequest {
  /// A file or a `.Notebook` folder. Empty for standard output.
  std::string path;
  ExportForm form = ExportForm::kByName;
  /// Whether the export may replace a file that no export wrote.
  bool may_replace = false;
};

/// Returns the request with its form decided, and with a `.Notebook` folder replaced by the file in it. Throws kUsage.
ExportRequest ResolveExport(ExportRequest request);

/// Carries out a resolved request: writes the file, if there is a path, and returns its text. Throws kInvalidFile if
/// that would replace a file that no export wrote, unless `may_replace` is set.
std::string Export(const ExportRequest& request, const project::Project& project, project::Draft& draft);

}  // namespace mlv::exchange
