#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mlv::formats {

/// Remembers for each topic, such as a column's decimal mark, which of two readings (0 and 1) values have proved right.
/// A topic's name has no line break.
class Conventions {
 public:
  Conventions() = default;
  /// Restores what ToText returned.
  explicit Conventions(std::string_view text);

  void Add(const std::string& topic, size_t reading) { readings_[topic] |= 1U << reading; }
  /// Returns the reading that was proved, or nothing if neither or both were.
  std::optional<size_t> Find(const std::string& topic) const;
  std::string ToText() const;

 private:
  std::map<std::string, unsigned> readings_;
};

}  // namespace mlv::formats
