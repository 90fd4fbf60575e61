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
  /// Empty for JSON, whose numbers have one spelling.
  std::string delimiter;
  Conventions conventions;
};

/// The values of one column in one file.
struct ColumnPart {
  const ColumnProfile* profile = nullptr;
  FileStyle* style = nullptr;

  // What ColumnTyper::Settle finds.
  Spelling spelling;
  /// Some value may not fit the column's type.
  bool needs_check = false;
};

struct TypedColumn {
  std::string name;
  /// The type of NULL until it is settled, unless it is declared or known.
  DataType type;
  bool is_declared = false;
  std::vector<ColumnPart> parts;
};

/// Gives columns their types, and finds how each file spells them. Let it learn from all columns before it settles any,
/// since one column may tell how to read another.
class ColumnTyper {
 public:
  explicit ColumnTyper(Inspection& inspection)
      : inspection_(inspection), conventions_(inspection.request().conventions) {}

  void Learn(const TypedColumn& column);
  /// Throws kInvalidFile where values have two readings and nothing tells which is meant.
  void Settle(TypedColumn& column);

  std::string conventions() const { return conventions_.ToText(); }

 private:
  void InferNumbers(TypedColumn& column, const NumberExtent& numbers);
  void SettleNumbers(TypedColumn& column, const ColumnProfile& all);
  void SettleDates(TypedColumn& column, const ColumnProfile& all);
  std::optional<size_t> RecallMark(const TypedColumn& column, const ColumnPart& part) const;
  size_t ChooseMark(const TypedColumn& column, const ColumnPart& part) const;
  size_t ChooseOrder(const TypedColumn& column, const ColumnPart& part) const;
  bool IsBelievable(const TypedColumn& column, const ColumnPart& part, size_t mark) const;
  void KeepAsText(TypedColumn& column, const std::string& reason);
  bool MayWiden(const TypedColumn& column) const;

  Inspection& inspection_;
  Conventions conventions_;
};

/// Throws kInvalidFile for a value that a column cannot hold.
[[noreturn]] void RefuseValue(const FileBytes& bytes, size_t offset, std::string_view column, const DataType& type,
                              std::string_view text, OptionStyle style);

}  // namespace mlv::formats
