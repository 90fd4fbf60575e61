#include <string>

#include "base/text.h"
#include "formats/input_files.h"

namespace mlv::formats {
namespace {

std::string_view TakeCharacter(std::string_view& text) {
  size_t length = 1;
  while (length < text.size() && IsUtf8Continuation(text[length])) ++length;
  const std::string_view character = text.substr(0, length);
  text.remove_prefix(character.size());
  return character;
}

/// `set` is what stands between the brackets. UTF-8 sorts as its characters do.
bool IsInSet(std::string_view set, std::string_view character) {
  const bool is_negated = set.starts_with('!') || set.starts_with('^');
  set.remove_prefix(is_negated ? 1 : 0);
  while (!set.empty()) {
    const std::string_view least = TakeCharacter(set);
    const bool is_range = set.size() > 1 && set[0] == '-';
    set.remove_prefix(is_range ? 1 : 0);
    const std::string_view most = is_range ? TakeCharacter(set) : least;
    if (character >= least && character <= most) return !is_negated;
  }
  return is_negated;
}

/// Expands the braces that `pattern` starts with into a pattern for each choice. Returns none if they are never closed.
std::vector<std::string> ExpandBraces(std::string_view pattern) {
  std::vector<std::string> choices(1);
  int depth = 0;
  for (size_t index = 1; index < pattern.size(); ++index) {
    const char byte = pattern[index];
    if (depth == 0 && byte == '}') {
      for (std::string& choice : choices) choice += pattern.substr(index + 1);
      return choices;
    }
    depth += static_cast<int>(byte == '{') - static_cast<int>(byte == '}');
    if (depth == 0 && byte == ',') {
      choices.emplace_back();
    } else {
      choices.back() += byte;
    }
  }
  return {};
}

bool MatchesAfterStar(std::string_view pattern, std::string_view path) {
  const bool crosses_folders = pattern.starts_with("**");
  pattern.remove_prefix(std::min(pattern.find_first_not_of('*'), pattern.size()));
  if (crosses_folders && pattern.starts_with('/') && MatchesGlob(pattern.substr(1), path)) return true;
  while (!MatchesGlob(pattern, path)) {
    if (path.empty() || (TakeCharacter(path) == "/" && !crosses_folders)) return false;
  }
  return true;
}

/// Matches one character of the path.
bool TakeMatch(std::string_view& pattern, std::string_view& path) {
  if (path.empty()) return false;
  const std::string_view character = TakeCharacter(path);
  if (const size_t end = pattern.find(']', 2); pattern.starts_with('[') && end != std::string_view::npos) {
    const std::string_view set = pattern.substr(1, end - 1);
    pattern.remove_prefix(end + 1);
    return character != "/" && IsInSet(set, character);
  }
  const std::string_view wanted = TakeCharacter(pattern);
  if (wanted == "\\" && !pattern.empty()) return TakeCharacter(pattern) == character;
  return wanted == "?" ? character != "/" : wanted == character;
}

}  // namespace

bool MatchesGlob(std::string_view pattern, std::string_view relative_path) {
  while (!pattern.empty()) {
    if (pattern.starts_with('*')) return MatchesAfterStar(pattern, relative_path);
    const std::vector<std::string> choices = pattern[0] == '{' ? ExpandBraces(pattern) : std::vector<std::string>();
    for (const std::string& choice : choices) {
      if (MatchesGlob(choice, relative_path)) return true;
    }
    if (!choices.empty() || !TakeMatch(pattern, relative_path)) return false;
  }
  return relative_path.empty();
}

bool IsGlob(std::string_view path) { return path.find_first_of("*?[{") != std::string_view::npos; }

}  // namespace mlv::formats
