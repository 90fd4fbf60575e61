#include "cli/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/environment.h"
#include "base/error_code.h"
#include "base/text.h"

namespace mlv::cli {
namespace {

[[noreturn]] void ThrowWriteFailure() {
  if (errno == EPIPE) throw ClosedPipe();
  throw Error(ErrorCode::kStorage, "cannot write the results: " + std::generic_category().message(errno));
}

void ShowLine(const std::string& text) {
  std::fflush(stdout);
  const std::string line = text + '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

bool WantsColour(std::FILE* stream) {
  if (FromEnvironment("NO_COLOR") || FromEnvironment("TERM") == "dumb") return false;
  return IsTerminal(stream);
}

size_t CharacterWidth(UChar32 character) {
  const auto category = static_cast<UCharCategory>(u_charType(character));
  if (category == U_NON_SPACING_MARK || category == U_ENCLOSING_MARK || category == U_FORMAT_CHAR) return 0;
  const int32_t width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

}  // namespace

void WriteResults(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) ThrowWriteFailure();
}

void FlushResults() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) ThrowWriteFailure();
}

void ShowNote(std::string_view text) { ShowLine(Styled(text, Style::kDim, stderr)); }

void ShowWarning(std::string_view text) {
  ShowLine(fmt::format("{} {}", Styled("warning:", Style::kYellow, stderr), text));
}

void ShowError(const Error& error, std::string_view subject) {
  const std::string label = subject.empty() ? "error:" : fmt::format("error in {}:", subject);
  ShowLine(fmt::format("{} {}", Styled(label, Style::kRed, stderr), error.Describe()));
}

bool IsTerminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::optional<size_t> TerminalWidth() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

std::string Styled(std::string_view text, Style style, std::FILE* stream) {
  constexpr std::array<std::string_view, 6> kCodes = {"0", "1", "2", "1;31", "32", "33"};
  if (style == Style::kPlain || !WantsColour(stream)) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(style)), text);
}

std::string Printable(std::string_view text) {
  std::string printable;
  for (const char character : ToValidUtf8(text)) {
    const auto byte = static_cast<unsigned char>(character);
    if (character == '\n') {
      printable += "\\n";
    } else if (character == '\t') {
      printable += "\\t";
    } else if (character == '\r') {
      printable += "\\r";
    } else if (byte < 0x20 || byte == 0x7F) {
      printable += fmt::format("\\x{:02X}", byte);
    } else if (byte < 0xA0 && printable.ends_with('\xC2')) {
      printable.pop_back();
      printable += fmt::format("\\u{:04X}", byte);
    } else {
      printable += character;
    }
  }
  return printable;
}

size_t DisplayWidth(std::string_view text) {
  if (IsAscii(text)) return text.size();
  const icu::UnicodeString characters = icu::UnicodeString::fromUTF8(text);
  size_t width = 0;
  for (int32_t index = 0; index < characters.length(); index = characters.moveIndex32(index, 1)) {
    width += CharacterWidth(characters.char32At(index));
  }
  return width;
}

}  // namespace mlv::cli
