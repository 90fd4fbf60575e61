#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace mlv::formats {

/// Which of two readings, 0 and 1, values have proved to be right, by topic. A topic has no line break.
class Conventions {
 public:
  Conventions() = default;
  /// What ToText gave.
  explicit Conventions(std::string_view text);

  void Add(const std::string& topic, size_t reading) { readings_[topic] |= 1U << reading; }
  /// Empty if neither was seen, or both.
  std::optional<size_t> Find(const std::string& topic) const;
  std::string ToText() const;

 private:
  std::map<std::string, unsigned> readings_;
};

}  // namespace mlv::formats
