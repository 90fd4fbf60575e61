#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "exchange/import.h"

// The sources of a declarative pipeline. A project reads them as they are, so they are copied and not taken apart.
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

/// Copies the file to its place below views/, which is that below `root`. Of SQL, only what declares something is kept.
void CopyPipelineSource(const SourceFile& source, const std::filesystem::path& root, Import& import);

/// The spark-pipeline.yml that `path` is or holds; empty if there is none.
std::filesystem::path FindPipelineSpec(const std::filesystem::path& path);
/// Throws kInvalidFile with the line.
void ImportPipelineSpec(const std::filesystem::path& file, Import& import);

}  // namespace mlv::exchange
