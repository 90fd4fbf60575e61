#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "exchange/import.h"

// Imports the sources of a declarative pipeline. A project understands them as they are, so they are copied whole.
namespace mlv::exchange {

/// A notebook or a script.
struct SourceFile {
  explicit SourceFile(std::filesystem::path file);

  std::filesystem::path path;
  std::string text;
  Notebook notebook;
};

/// Whether the notebook or script declares something as only a pipeline does.
bool IsPipelineSource(const Notebook& notebook);

/// Copies the file to views/, under its path relative to `root`. SQL statements that declare nothing are left out.
void CopyPipelineSource(const SourceFile& source, const std::filesystem::path& root, Import& import);

/// Returns `path` if it is a YAML file, or the spark-pipeline.yml in that folder. Returns an empty path if there is
/// none.
std::filesystem::path FindPipelineSpec(const std::filesystem::path& path);
/// Imports the pipeline that a spark-pipeline.yml describes. Throws kInvalidFile with the line number.
void ImportPipelineSpec(const std::filesystem::path& file, Import& import);

}  // namespace mlv::exchange
