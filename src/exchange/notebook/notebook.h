#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "exchange/notebook/excerpt.h"

// Reads and writes Fabric's notebooks, in the Git format (notebook-content.py or .sql) and in Jupyter's (.ipynb).
namespace mlv::exchange {

// Fabric's names of the two languages that matter here.
inline constexpr const char* kSparkSql = "sparksql";
inline constexpr const char* kPython = "python";

struct Cell {
  Excerpt code;
  /// The cell's language, unless it starts with a magic such as `%%sql`. Empty for text outside any code cell.
  std::string language;
  bool is_frozen = false;
};

struct Notebook {
  /// The name of the default lakehouse, if there is one.
  std::string lakehouse;
  /// The JSON that attaches the notebook to lakehouses and an environment. It may be empty.
  std::string dependencies;
  /// Whether the notebook is for a warehouse, and not for Spark.
  bool is_t_sql = false;
  std::vector<Cell> cells;
};

/// Returns the file that has the cells of a `.Notebook` folder. Any other path is returned unchanged.
std::string FindNotebookFile(const std::string& path);

/// Whether the file is a notebook and not a plain SQL script. A Python script counts as a notebook of one cell.
bool IsNotebook(std::string_view name, std::string_view text);
/// Parses a notebook in either format. A plain script becomes one cell. Throws kInvalidFile.
Notebook ParseNotebook(const std::string& name, const std::string& text);

enum class NotebookForm { kSql, kPython, kJupyter };

struct NewNotebook {
  /// The default lakehouse's name, and the JSON that attaches the notebook, as in Notebook. Either may be empty.
  std::string lakehouse;
  std::string dependencies;
  std::string markdown;
  std::vector<std::string> sql_cells;
};

std::string FormatNotebook(const NewNotebook& notebook, NotebookForm form);
/// Returns the text of the file .platform, by which Fabric recognises a folder as a notebook.
std::string FormatPlatformFile(const std::string& display_name);

}  // namespace mlv::exchange
