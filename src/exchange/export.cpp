#include "exchange/export.h"

#include <fmt/format.h>

#include <array>

#include "base/error_code.h"
#include "base/text.h"
#include "base/text_file.h"
#include "storage/place.h"

namespace mlv::exchange {
namespace {

constexpr std::string_view kNotebookFolderEnding = ".notebook";

ExportForm FormOfFile(const std::string& path) {
  const std::string extension = ToLower(std::filesystem::path(path).extension().string());
  if (extension == ".sql") return ExportForm::kSql;
  if (extension == ".py") return ExportForm::kPython;
  if (extension == ".ipynb") return ExportForm::kJupyter;
  if (extension == ".yml" || extension == ".yaml") return ExportForm::kDbt;
  throw Error({.code = ErrorCode::kUsage,
               .message = fmt::format("the name {} does not say what to write", path),
               .hint = "End it in .Notebook, .sql, .py, .ipynb or .yml, or choose with --as."});
}

std::string ContentFileOf(const std::string& folder, ExportForm form) {
  std::string existing = FindNotebookFile(folder);
  if (existing != folder && (form == ExportForm::kByName || form == FormOfFile(existing))) return existing;
  if (existing != folder || form == ExportForm::kDbt)
    throw Error(ErrorCode::kUsage, fmt::format("{} cannot take the form that --as asks for", folder));
  constexpr std::array kExtensions{"sql", "sql", "py", "ipynb"};
  return fmt::format("{}/notebook-content.{}", folder, kExtensions.at(static_cast<size_t>(form)));
}

std::string ReadEarlierExport(const ExportRequest& request) {
  if (request.path.empty() || !storage::Place::Parse(request.path).Exists()) return "";
  std::string text = ReadTextFile(request.path, request.path);
  if (request.may_replace || text.empty() || text.find(kExportMark) != std::string::npos) return text;
  throw Error({.code = ErrorCode::kInvalidFile,
               .message = fmt::format("{} exists, and no export wrote it", request.path),
               .hint = "Add --force to replace it, or choose another name."});
}

// Keeps the earlier export's lakehouse attachment, since only Fabric knows the ids in it.
void KeepAttachments(const std::string& path, const std::string& earlier_text, NewNotebook& notebook) try {
  const Notebook earlier = ParseNotebook(path, earlier_text);
  if (notebook.lakehouse.empty() || EqualsIgnoreCase(notebook.lakehouse, earlier.lakehouse))
    notebook.dependencies = earlier.dependencies;
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): a damaged notebook has none to keep
}

std::string NotebookTextOf(const ExportRequest& request, const std::string& earlier, NewNotebook notebook) {
  KeepAttachments(request.path, earlier, notebook);
  if (request.form == ExportForm::kJupyter) return FormatNotebook(notebook, NotebookForm::kJupyter);
  return FormatNotebook(notebook, request.form == ExportForm::kSql ? NotebookForm::kSql : NotebookForm::kPython);
}

}  // namespace

ExportRequest ResolveExport(ExportRequest request) {
  while (request.path.size() > 1 && request.path.ends_with('/')) request.path.pop_back();
  if (ToLower(request.path).ends_with(kNotebookFolderEnding)) request.path = ContentFileOf(request.path, request.form);
  if (request.form == ExportForm::kByName)
    request.form = request.path.empty() ? ExportForm::kSql : FormOfFile(request.path);
  return request;
}

std::string Export(const ExportRequest& request, const project::Project& project, project::Draft& draft) {
  const std::string earlier = ReadEarlierExport(request);
  std::string text = request.form == ExportForm::kDbt
                         ? DbtSourcesOfProject(project, draft)
                         : NotebookTextOf(request, earlier, NotebookOfProject(project, draft));
  if (request.path.empty()) return text;
  const storage::Place file = storage::Place::Parse(request.path);
  file.Replace(text);
  const std::string folder = file.Parent().name();
  if (const storage::Place platform = file.Parent().Child(".platform");
      ToLower(folder).ends_with(kNotebookFolderEnding) && !platform.Exists())
    platform.Replace(FormatPlatformFile(folder.substr(0, folder.size() - kNotebookFolderEnding.size())));
  return text;
}

}  // namespace mlv::exchange
