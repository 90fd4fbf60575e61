#include "formats/values/conventions.h"

#include <fmt/format.h>

#include "base/text.h"

namespace mlv::formats {

Conventions::Conventions(std::string_view text) {
  for (const std::string_view line : Split(text, '\n')) {
    if (line.size() > 1) readings_[std::string(line.substr(1))] = static_cast<unsigned>(line[0] - '0');
  }
}

std::optional<size_t> Conventions::Find(const std::string& topic) const {
  const auto found = readings_.find(topic);
  if (found == readings_.end() || (found->second != 1 && found->second != 2)) return std::nullopt;
  return found->second - 1;
}

std::string Conventions::ToText() const {
  std::string text;
  for (const auto& [topic, readings] : readings_) text += fmt::format("{}{}\n", readings, topic);
  return text;
}

}  // namespace mlv::formats
