#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/inspection.h"
#include "formats/values/column_profile.h"
#include "formats/values/conventions.h"
#include "formats/values/value_reader.h"

namespace mlv::formats {

/// What the columns of one file have in common.
struct FileStyle {
  const DataFile* file = nullptr;
  /// The delimiter of a CSV file. Empty for JSON, whose numbers have only one spelling.
  std::string delimiter;
  Conventions conventions;
};

/// The values of one column in one file.
struct ColumnPart {
  const ColumnProfile* profile = nullptr;
  FileStyle* style = nullptr;

  // ColumnTyper::AssignType sets the following.
  Spelling spelling;
  /// Whether some value may not fit the column's type.
  bool needs_check = false;
};

struct TypedColumn {
  std::string name;
  /// The declared or known type, or else the type of NULL until one is assigned.
  DataType type;
  bool is_declared = false;
  std::vector<ColumnPart> parts;
};

/// Gives columns their types, and finds how each file spells their values. Call Learn for all columns before AssignType
/// for any, since one column may tell how to read another.
class ColumnTyper {
 public:
  explicit ColumnTyper(Inspection& inspection)
      : inspection_(inspection), conventions_(inspection.request().conventions) {}

  void Learn(const TypedColumn& column);
  /// Sets the column's type and the spelling of its parts. Throws kInvalidFile if values are ambiguous and nothing
  /// tells which reading is meant.
  void AssignType(TypedColumn& column);

  std::string conventions() const { return conventions_.ToText(); }

 private:
  void InferNumbers(TypedColumn& column, const NumberExtent& numbers);
  void AssignNumericType(TypedColumn& column, const ColumnProfile& all);
  void AssignDatetimeType(TypedColumn& column, const ColumnProfile& all);
  std::optional<size_t> RecallMark(const TypedColumn& column, const ColumnPart& part) const;
  size_t ChooseMark(const TypedColumn& column, const ColumnPart& part) const;
  size_t ChooseOrder(const TypedColumn& column, const ColumnPart& part) const;
  bool IsPlausible(const TypedColumn& column, const ColumnPart& part, size_t mark) const;
  void KeepAsText(TypedColumn& column, const std::string& reason);
  bool MayWiden(const TypedColumn& column) const;

  Inspection& inspection_;
  Conventions conventions_;
};

/// Throws kInvalidFile for a value that a column cannot hold.
[[noreturn]] void RefuseValue(const FileBytes& bytes, size_t offset, std::string_view column, const DataType& type,
                              std::string_view text, OptionStyle style);

}  // namespace mlv::formats
