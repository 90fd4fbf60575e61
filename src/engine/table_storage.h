#pragma once

#include <variant>

#include "plan/table.h"

namespace mlv::engine {

class DeltaSource;
class FileSource;
class MemoryTable;
namespace spark {
class HeldFiles;
class TextTable;
}  // namespace spark

/// Where the rows of a plan's table are. A table that only stands for its columns has no storage.
struct TableStorage {
  std::variant<std::monostate, const DeltaSource*, const FileSource*, const MemoryTable*, const spark::HeldFiles*,
               const spark::TextTable*>
      form;

  explicit TableStorage(const plan::Table& table) { table.DescribeStorage(*this); }

  /// Returns null if the rows are stored in another form.
  template <typename Form>
  const Form* In() const {
    const auto* found = std::get_if<const Form*>(&form);
    return found != nullptr ? *found : nullptr;
  }
};

}  // namespace mlv::engine
