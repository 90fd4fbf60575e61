#include <fmt/format.h>

#include "base/cancellation.h"
#include "base/error_code.h"
#include "base/scanning.h"
#include "kernels/characters.h"
#include "kernels/java_regex.h"
#include "kernels/regex_translation.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

class LikeMatcher {
 public:
  bool operator()(const Arguments& arguments) {
    // The escape is a constant.
    if (pattern_ != arguments.Text(1)) Compile(arguments.Text(1), arguments.size() > 2 ? arguments.Text(2) : "\\");
    return Matches(arguments.Text(0));
  }

 private:
  // The wildcards become bytes that UTF-8 never holds.
  static constexpr char kAnyCharacter = '\xFE';
  static constexpr char kAnyText = '\xFF';
  // Only retries that each match much of the pattern can add up to a long time.
  static constexpr size_t kLongRetry = 64;

  void Compile(std::string_view pattern, std::string_view escape) {
    pattern_ = pattern;
    steps_.clear();
    while (!pattern.empty()) {
      if (ConsumePrefix(pattern, escape)) {
        const std::string_view escaped = ConsumeCharacter(pattern);
        if (escaped != "_" && escaped != "%" && escaped != escape) {
          throw Error(ErrorCode::kInvalidParameter,
                      fmt::format("in the LIKE pattern {}, the escape character must come before _, % or itself",
                                  QuoteString(pattern_)));
        }
        steps_ += escaped;
      } else if (ConsumePrefix(pattern, "_")) {
        steps_ += kAnyCharacter;
      } else if (ConsumePrefix(pattern, "%")) {
        steps_ += kAnyText;
      } else {
        steps_ += ConsumeCharacter(pattern);
      }
    }
  }

  /// Matches greedily with backtracking. On a mismatch, only the latest % needs to take one more character.
  bool Matches(std::string_view text) const {
    size_t step = 0;
    size_t retry_step = 0;
    std::string_view retry_text;
    while (!text.empty()) {
      if (step < steps_.size() && steps_[step] == kAnyText) {
        retry_step = ++step;
        retry_text = text;
      } else if (step < steps_.size() && (steps_[step] == kAnyCharacter || steps_[step] == text[0])) {
        text.remove_prefix(steps_[step++] == kAnyCharacter ? FirstCharacters(text, 1).size() : 1);
      } else if (retry_step > 0) {
        if (step - retry_step > kLongRetry) ThrowIfCancelled();
        ConsumeCharacter(retry_text);
        // No match can start before the next occurrence of the pattern's next letter.
        if (retry_step < steps_.size() && steps_[retry_step] != kAnyCharacter && steps_[retry_step] != kAnyText)
          retry_text.remove_prefix(std::min(retry_text.find(steps_[retry_step]), retry_text.size()));
        text = retry_text;
        step = retry_step;
      } else {
        return false;
      }
    }
    return steps_.find_first_not_of(kAnyText, step) == std::string::npos;
  }

  std::string pattern_;
  std::string steps_;
};

JavaRegex& SearchFirstArgument(const Arguments& arguments) {
  return JavaRegex::Search(arguments.Text(1), arguments.Text(0));
}

std::string_view CheckedGroup(const JavaRegex& regex, int64_t number) {
  if (number >= 0 && number <= regex.group_count()) return regex.Group(static_cast<int>(number));
  throw Error({.code = ErrorCode::kInvalidParameter,
               .message = fmt::format("a regular expression with {} has no group {}",
                                      Counted(regex.group_count(), "group"), number),
               .hint = "Group 0 is the whole match."});
}

/// Reads what follows a dollar sign. Returns a negative number if that names no group.
int ConsumeGroupReference(std::string_view& replacement, const JavaRegex& regex) {
  if (!replacement.empty() && IsDigit(replacement[0])) return ConsumeGroupNumber(replacement, regex.group_count());
  const size_t end = replacement.find('}');
  if (!replacement.starts_with('{') || end == std::string_view::npos) return -1;
  const int number = regex.GroupNumber(replacement.substr(1, end - 1));
  replacement.remove_prefix(end + 1);
  return number;
}

void AppendReplacement(std::string& text, std::string_view replacement, const JavaRegex& regex) {
  const auto refuse = [&](std::string_view reason) {
    throw Error({.code = ErrorCode::kInvalidParameter,
                 .message = fmt::format("the replacement {} {}", QuoteString(replacement), reason),
                 .hint = R"(In a SQL string, write '\\$' for a dollar sign and '\\\\' for a backslash.)"});
  };
  for (std::string_view rest = replacement; !rest.empty();) {
    if (ConsumePrefix(rest, "$")) {
      const int group = ConsumeGroupReference(rest, regex);
      if (group < 0 || group > regex.group_count()) refuse("has a $ that names no group");
      text += regex.Group(group);
    } else {
      if (ConsumePrefix(rest, "\\") && rest.empty()) refuse("ends with a backslash");
      text += ConsumeCharacter(rest);
    }
  }
}

std::string ReplaceMatches(const Arguments& arguments) {
  std::string_view text = arguments.Text(0);
  std::string result;
  for (int64_t skipped = 1; skipped < arguments.Integer(3); ++skipped) {
    const std::string_view character = ConsumeCharacter(text);
    result += character;
    if (text.empty()) return result;
    // Java counts a character beyond U+FFFF twice.
    if (character.size() == 4) ++skipped;
  }
  JavaRegex& regex = JavaRegex::Search(arguments.Text(1), text);
  size_t done = 0;
  while (regex.Find()) {
    result += text.substr(done, regex.start() - done);
    AppendReplacement(result, arguments.Text(2), regex);
    done = regex.end();
  }
  result += text.substr(done);
  return result;
}

bool HasMatch(const Arguments& arguments) { return SearchFirstArgument(arguments).Find(); }

std::string_view ExtractGroup(const Arguments& arguments) {
  JavaRegex& regex = SearchFirstArgument(arguments);
  return regex.Find() ? CheckedGroup(regex, arguments.Integer(2)) : "";
}

Value ExtractAllGroups(const Arguments& arguments) {
  JavaRegex& regex = SearchFirstArgument(arguments);
  Value::Items groups;
  while (regex.Find()) groups.emplace_back(std::string(CheckedGroup(regex, arguments.Integer(2))));
  return Value(std::move(groups));
}

int64_t CountMatches(const Arguments& arguments) {
  JavaRegex& regex = SearchFirstArgument(arguments);
  int64_t count = 0;
  while (regex.Find()) ++count;
  return count;
}

int64_t PositionOfMatch(const Arguments& arguments) {
  JavaRegex& regex = SearchFirstArgument(arguments);
  return regex.Find() ? regex.utf16_start() + 1 : 0;
}

Value SplitAtMatches(const Arguments& arguments) {
  Value::Items parts;
  for (const std::string_view part : SplitByRegex(arguments.Text(0), arguments.Text(1), arguments.Integer(2))) {
    parts.emplace_back(std::string(part));
  }
  return Value(std::move(parts));
}

constexpr Kernel kPatternKernels[] = {
    {"like", StrictObject<LikeMatcher>, Raises::kForLaterArguments},
    {"rlike", Strict<HasMatch>, Raises::kForLaterArguments},
    {"regexp_replace", Strict<ReplaceMatches>, Raises::kForLaterArguments},
    {"regexp_extract", Strict<ExtractGroup>, Raises::kForLaterArguments},
    {"regexp_extract_all", Strict<ExtractAllGroups>},
    {"regexp_count", Strict<CountMatches>},
    {"regexp_instr", Strict<PositionOfMatch>},
    {"split", Strict<SplitAtMatches>, Raises::kForLaterArguments},
};

}  // namespace

KernelTable PatternKernels() { return kPatternKernels; }

}  // namespace mlv::kernels
