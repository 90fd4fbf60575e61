#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "duck/fwd.h"
#include "formats/progress.h"
#include "formats/read_options.h"
#include "plan/plan.h"

namespace mlv::formats {

struct InputPath {
  /// A local path.
  std::string path;
  /// What messages and the path column show.
  std::string label;
  /// Whether `path` holds content that was already unpacked from the file, which for a workbook is CSV text.
  bool is_unpacked = false;
};

/// How the columns of files may differ from each other and from the known ones. Under every rule, a key that JSON
/// records lack is NULL.
enum class ColumnRule {
  /// All files have the same column names in any order, the known ones if there are any. Values must fit known types.
  kSame,
  /// Absent columns are NULL, and new ones are an error.
  kSubset,
  /// Absent columns are NULL, and new ones are added. A known type that is not declared may widen without loss.
  kGrow,
};

struct InputRequest {
  std::vector<InputPath> files;
  ReadOptions options;
  /// Types that the user gave, for any or all columns; never inferred or widened. The type of NULL gives only a name.
  /// A declared column that no file has is NULL under kGrow, and otherwise an error.
  Schema declared;
  /// The columns that earlier files, or the table, established, without the path column. The type of NULL lets these
  /// files decide a column's type.
  Schema known;
  /// The `conventions` of an earlier Input, which say how dates and numbers were spelled. Empty if there was none.
  std::string conventions;
  ColumnRule columns = ColumnRule::kSame;
  /// Whether known types must not widen even under kGrow, which then only adds columns and fields.
  bool keeps_types = false;
  /// If not empty, a last STRING column of this name holds each row's label.
  std::string path_column;
  /// An optional callback, which gets the label and the column names of each CSV file that has rows, and of the first
  /// Parquet file with each schema.
  std::function<void(const std::string&, const std::vector<std::string>&)> on_header;
  ProgressCallback progress;
  OptionStyle option_style = OptionStyle::kSql;
};

/// Files that have been checked and given types.
struct Input {
  /// A plan with the known columns, then the new ones, then the path column. It owns its temporary files, and runs only
  /// on the database that inspected it. The files must not change until it has run.
  plan::PlanPtr rows;
  /// Whole sentences about each guess that departs from the plain default.
  std::vector<std::string> notes;
  /// What these files and earlier ones have proved, such as the order of day and month. The text is opaque.
  std::string conventions;
};

/// Reads all of the files, which must have one format, to check them and find their columns. Throws kInvalidFile with
/// the file, line and cause of a fault, and also when neither the request nor the files name any column.
Input InspectInput(duck::Database& database, const InputRequest& request);

/// Whether a file of this name is read as a workbook of Excel.
bool IsWorkbook(std::string_view file_name, const ReadOptions& options);

}  // namespace mlv::formats
