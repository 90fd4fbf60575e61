#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error_code.h"
#include "base/text.h"
#include "exchange/import.h"
#include "exchange/pipeline_sources.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "project/config.h"

namespace mlv::exchange {
namespace {

namespace fs = std::filesystem;

/// If any file is a pipeline's source, all scripts are treated so, since some may declare only temporary views.
void ImportFiles(const std::vector<fs::path>& files, const fs::path& root, Import& import) {
  const std::vector<SourceFile> sources(files.begin(), files.end());
  const bool is_pipeline = std::ranges::any_of(sources, IsPipelineSource, &SourceFile::notebook);
  for (const SourceFile& source : sources) {
    const Notebook& notebook = source.notebook;
    const bool is_script = notebook.cells.size() == 1 && notebook.lakehouse.empty() && !notebook.is_t_sql;
    if (is_pipeline && (is_script || IsPipelineSource(notebook))) {
      CopyPipelineSource(source, root, import);
    } else {
      ImportNotebook(source.path.string(), notebook, import);
    }
  }
}

bool IsOwnFolder(const fs::path& folder, const Import& import) {
  std::error_code ignored;
  return fs::equivalent(folder, import.folder() / "views", ignored) ||
         fs::equivalent(folder, import.folder() / "tests", ignored);
}

// Whether the folder really holds a lake. A folder called Tables is not enough, since scripts are kept in such too.
bool IsLakeFolder(const fs::path& folder) {
  const storage::Place root = storage::Place::Parse(folder.string());
  if (!lake::IsLake(root)) return false;
  for (const std::string& schema : lake::ListSchemas(root)) {
    for (const lake::ObjectName& name : lake::ListCandidates(root, schema)) {
      if (lake::HasLog(lake::TableFolder(root, name))) return true;
    }
  }
  return lake::StateFolder(root).Exists();
}

/// Describes a folder whose SQL cannot be imported as plain scripts. Returns an empty string for any other folder.
std::string DescribeForeignFolder(const fs::path& folder) {
  const std::string name = ToLower(folder.filename().string());
  if (name.ends_with(".warehouse") || name.ends_with(".sqldatabase")) return "a folder of T-SQL";
  if (fs::exists(folder / project::kConfigFile)) return "a project";
  if (!FindPipelineSpec(folder).empty()) return "a pipeline's project; name it to import it";
  return fs::exists(folder / "dbt_project.yml") ? "a dbt project; name it to import it" : "";
}

void FindSources(const fs::path& folder, Import& import, std::vector<fs::path>& files) {
  if (const std::string file = FindNotebookFile(folder.string()); file != folder.string()) {
    files.emplace_back(file);
    return;
  }
  std::vector<fs::path> paths(fs::directory_iterator(folder), fs::directory_iterator{});
  std::ranges::sort(paths);
  for (const fs::path& entry : paths) {
    const fs::path path = entry.lexically_normal();
    const std::string extension = ToLower(path.extension().string());
    if (path.filename().string().starts_with('.') || IsOwnFolder(path, import)) continue;
    if (!fs::is_directory(path)) {
      if (extension == ".sql" || extension == ".ipynb" || extension == ".py") files.push_back(path);
    } else if (const std::string reason = fs::is_symlink(path) ? "a link" : DescribeForeignFolder(path);
               !reason.empty()) {
      import.Warn(fmt::format("{}: passed over {}", path.string(), reason));
    } else if (!IsLakeFolder(path)) {
      FindSources(path, import, files);
    }
  }
}

void ImportDbtProject(const fs::path& folder, Import& import) {
  const fs::path manifest = (folder / "target" / "manifest.json").lexically_normal();
  if (!fs::exists(manifest)) {
    throw Error({.code = ErrorCode::kPathNotFound,
                 .message = fmt::format("this dbt project has no {}", manifest.string()),
                 .hint = "Run `dbt compile --full-refresh` in it first."});
  }
  ImportManifest(manifest.string(), import);
}

}  // namespace

void ImportPath(const std::string& path, Import& import) try {
  if (const fs::path spec = FindPipelineSpec(path); !spec.empty()) {
    ImportPipelineSpec(spec, import);
  } else if (!fs::is_directory(path)) {
    ToLower(path).ends_with(".json") ? ImportManifest(path, import)
                                     : ImportFiles({path}, fs::path(path).parent_path(), import);
  } else if (fs::exists(fs::path(path) / "dbt_project.yml")) {
    ImportDbtProject(path, import);
  } else if (fs::exists(fs::path(path) / "manifest.json")) {
    ImportManifest((fs::path(path) / "manifest.json").string(), import);
  } else if (IsLakeFolder(path)) {
    lake::Lake lake({.location = path});
    ImportLake(lake, import);
  } else {
    std::vector<fs::path> files;
    FindSources(path, import, files);
    ImportFiles(files, fs::path(path).lexically_normal(), import);
  }
} catch (const fs::filesystem_error& fault) {
  throw Error(ErrorCode::kStorage, fmt::format("cannot read {}: {}", fault.path1().string(), fault.code().message()));
}

}  // namespace mlv::exchange
