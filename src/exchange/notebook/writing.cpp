#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "base/uuid.h"
#include "exchange/notebook/notebook.h"

namespace mlv::exchange {
namespace {

constexpr const char* kSparkKernel = "synapse_pyspark";

SortedJson MetadataOfNotebook(const NewNotebook& notebook) {
  SortedJson metadata;
  metadata["kernel_info"]["name"] = kSparkKernel;
  metadata["dependencies"] =
      notebook.dependencies.empty() ? SortedJson::object() : SortedJson::parse(notebook.dependencies);
  if (!notebook.lakehouse.empty()) metadata["dependencies"]["lakehouse"]["default_lakehouse_name"] = notebook.lakehouse;
  return metadata;
}

SortedJson MetadataOfSqlCell() { return {{"language", kSparkSql}, {"language_group", kSparkKernel}}; }

SortedJson JupyterCell(const char* type, const std::string& text, size_t number) {
  SortedJson lines = SortedJson::array();
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size() - 1) + 1;
    lines.push_back(text.substr(start, end - start));
    start = end;
  }
  return {{"cell_type", type},
          {"id", fmt::format("cell-{}", number)},
          {"metadata", SortedJson::object()},
          {"source", lines}};
}

std::string FormatJupyter(const NewNotebook& notebook) {
  SortedJson document{{"nbformat", 4}, {"nbformat_minor", 5}, {"metadata", MetadataOfNotebook(notebook)}};
  document["metadata"]["language_info"]["name"] = kPython;
  SortedJson& cells = document["cells"];
  cells.push_back(JupyterCell("markdown", notebook.markdown, 1));
  for (const std::string& sql : notebook.sql_cells) {
    SortedJson cell = JupyterCell("code", "%%sql\n" + sql, cells.size() + 1);
    cell["metadata"]["microsoft"] = MetadataOfSqlCell();
    cell["execution_count"] = nullptr;
    cell["outputs"] = SortedJson::array();
    cells.push_back(std::move(cell));
  }
  return document.dump(1) + "\n";
}

/// Whether a line of the SQL, in a comment or a string, could pass for one of the notebook's own.
bool LooksLikeMarkup(const std::string& sql) {
  return std::ranges::any_of(Split(sql, '\n'), [](std::string_view line) {
    return line.starts_with("-- ") &&
           (line.starts_with("-- MAGIC") || line.starts_with("-- META") || line.find("*****") != std::string::npos);
  });
}

std::string FormatSections(const NewNotebook& notebook, const std::string& mark) {
  std::string text = mark + " Fabric notebook source\n";
  const auto add = [&](const char* title, const std::string& prefix, const std::string& body) {
    text += fmt::format("\n{} {} {:*>20}\n\n", mark, title, "");
    for (const std::string_view line : Split(body, '\n')) text += fmt::format("{}{}\n", prefix, line);
  };
  add("METADATA", mark + " META ", MetadataOfNotebook(notebook).dump(2));
  add("MARKDOWN", mark + " ", notebook.markdown);
  for (const std::string& sql : notebook.sql_cells) {
    const bool is_bare = mark == "--" && !LooksLikeMarkup(sql);
    add("CELL", is_bare ? "" : mark + " MAGIC ", is_bare ? sql : "%%sql\n" + sql);
    add("METADATA", mark + " META ", MetadataOfSqlCell().dump(2));
  }
  return text;
}

}  // namespace

std::string FormatNotebook(const NewNotebook& notebook, NotebookForm form) {
  if (form == NotebookForm::kJupyter) return FormatJupyter(notebook);
  return FormatSections(notebook, form == NotebookForm::kSql ? "--" : "#");
}

std::string FormatPlatformFile(const std::string& display_name) {
  SortedJson platform;
  platform["$schema"] =
      "https://developer.microsoft.com/json-schemas/fabric/gitIntegration/platformProperties/2.0.0/schema.json";
  platform["metadata"] = {{"type", "Notebook"}, {"displayName", ToValidUtf8(display_name)}};
  platform["config"] = {{"version", "2.0"}, {"logicalId", NewUuid()}};
  return platform.dump(2) + "\n";
}

}  // namespace mlv::exchange
