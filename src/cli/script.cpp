#include "cli/script.h"

#include <fmt/format.h>

#include <cstdio>

#include "base/error_code.h"
#include "base/text.h"
#include "base/text_file.h"

namespace mlv::cli {
namespace {

// Removes the `%%sql` of a cell that was copied from a notebook. Its line stays, so that errors count lines correctly.
std::string WithoutCellMark(std::string text) {
  constexpr std::string_view kMark = "%%sql";
  if (Trim(text).starts_with(kMark)) text.erase(text.find(kMark), kMark.size());
  return text;
}

void RefuseFileName(const std::string& text) {
  if (!ToLower(text).ends_with(".sql") || text.find_first_of(" \t\n") != std::string::npos) return;
  throw Error({.code = ErrorCode::kUsage,
               .message = fmt::format("{} is a file's name, not a statement", text),
               .hint = fmt::format("Run it with `mlv sql -f {}`.", text)});
}

}  // namespace

std::string ReadScript(const SqlCommand& command) {
  if (command.text) {
    RefuseFileName(*command.text);
    RequireUtf8(*command.text, "the command line");
    return WithoutCellMark(*command.text);
  }
  const bool is_input = !command.file || *command.file == "-";
  const std::string name = is_input ? "standard input" : *command.file;
  return WithoutCellMark(is_input ? ReadText(stdin, name) : ReadTextFile(name, name));
}

}  // namespace mlv::cli
