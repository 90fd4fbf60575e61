#include "kernels/java_regex.h"

#include <fmt/format.h>
#include <unicode/regex.h>

#include <map>

#include "base/cancellation.h"
#include "base/error_code.h"
#include "kernels/characters.h"
#include "kernels/regex_translation.h"

namespace mlv::kernels {

struct JavaRegex::State {
  std::string pattern;
  std::unique_ptr<icu::RegexMatcher> matcher;
  std::string_view text;
  icu::UnicodeString units;
  /// The byte offset of each UTF-16 unit and of the end. Empty for ASCII, where they are the same.
  std::vector<size_t> offsets;

  void Reset(std::string_view new_text) {
    text = new_text;
    offsets.clear();
    if (IsAscii(text)) {
      const auto size = static_cast<int32_t>(text.size());
      std::ranges::copy(text, units.getBuffer(size));
      units.releaseBuffer(size);
    } else {
      units = icu::UnicodeString::fromUTF8(text);
      for (std::string_view rest = text; !rest.empty();) {
        const size_t offset = text.size() - rest.size();
        offsets.insert(offsets.end(), ConsumeCharacter(rest).size() == 4 ? 2 : 1, offset);
      }
      offsets.push_back(text.size());
    }
    matcher->reset(units);
  }

  /// ICU asks this every few thousand steps, and stops the match if the answer is no.
  static UBool MayGoOn(const void* /*context*/, int32_t /*steps*/) {
    return CurrentCancellation().stop_requested() ? 0 : 1;
  }

  size_t ByteOffset(int32_t unit) const { return offsets.empty() ? unit : offsets.at(unit); }
};

JavaRegex& JavaRegex::Search(std::string_view pattern, std::string_view text) {
  constexpr size_t kMostKept = 256;
  thread_local std::map<std::string, JavaRegex, std::less<>> compiled;
  auto found = compiled.find(pattern);
  if (found == compiled.end()) {
    if (compiled.size() == kMostKept) compiled.clear();
    found = compiled.emplace(pattern, pattern).first;
  }
  found->second.state_->Reset(text);
  return found->second;
}

JavaRegex::JavaRegex(std::string_view pattern) : state_(std::make_unique<State>()) {
  // A match that backtracks without end must fail even if nobody cancels it. This allows some seconds for each text.
  constexpr int32_t kMostSteps = 50'000;
  constexpr int32_t kMostStackBytes = 256 << 20;
  UErrorCode status = U_ZERO_ERROR;
  state_->pattern = pattern;
  state_->matcher =
      std::make_unique<icu::RegexMatcher>(icu::UnicodeString::fromUTF8(TranslateJavaRegex(pattern)), 0, status);
  if (status == U_REGEX_LOOK_BEHIND_LIMIT) {
    ThrowUnsupported(
        fmt::format("the regular expression {} with a look-behind of unbounded length", QuoteString(pattern)));
  }
  if (status > U_ZERO_ERROR) throw InvalidRegex(pattern, u_errorName(status));
  state_->matcher->setTimeLimit(kMostSteps, status);
  state_->matcher->setMatchCallback(State::MayGoOn, nullptr, status);
  state_->matcher->setStackLimit(kMostStackBytes, status);
}

JavaRegex::~JavaRegex() = default;

bool JavaRegex::Find() {
  UErrorCode status = U_ZERO_ERROR;
  const bool found = state_->matcher->find(status) != 0;
  ThrowIfCancelled();
  if (status <= U_ZERO_ERROR) return found;
  throw Error({.code = ErrorCode::kLimitExceeded,
               .message = fmt::format("the regular expression {} needs too many steps on a text of {}",
                                      QuoteString(state_->pattern), Counted(std::ssize(state_->text), "byte")),
               .hint = "Avoid a repetition inside another, as in (a+)+."});
}

int JavaRegex::group_count() const { return state_->matcher->groupCount(); }

int JavaRegex::GroupNumber(std::string_view name) const {
  UErrorCode status = U_ZERO_ERROR;
  const int number = state_->matcher->pattern().groupNumberFromName(icu::UnicodeString::fromUTF8(name), status);
  return status > U_ZERO_ERROR ? -1 : number;
}

std::string_view JavaRegex::Group(int number) const {
  UErrorCode status = U_ZERO_ERROR;
  const int32_t first_unit = state_->matcher->start(number, status);
  if (first_unit < 0) return "";
  return state_->text.substr(0, state_->ByteOffset(state_->matcher->end(number, status)))
      .substr(state_->ByteOffset(first_unit));
}

size_t JavaRegex::start() const { return state_->ByteOffset(static_cast<int32_t>(utf16_start())); }

size_t JavaRegex::end() const {
  UErrorCode status = U_ZERO_ERROR;
  return state_->ByteOffset(state_->matcher->end(status));
}

int64_t JavaRegex::utf16_start() const {
  UErrorCode status = U_ZERO_ERROR;
  return state_->matcher->start(status);
}

std::vector<std::string_view> SplitByRegex(std::string_view text, std::string_view pattern, int64_t limit) {
  std::vector<std::string_view> parts;
  size_t done = 0;
  JavaRegex& regex = JavaRegex::Search(pattern, text);
  while (std::ssize(parts) + 1 != limit && regex.Find()) {
    // An empty match at the start makes no part, nor does the empty pattern make one at the end.
    if (regex.end() == 0 || (pattern.empty() && regex.end() == text.size())) continue;
    parts.push_back(text.substr(done, regex.start() - done));
    done = regex.end();
  }
  parts.push_back(text.substr(done));
  return parts;
}

}  // namespace mlv::kernels
