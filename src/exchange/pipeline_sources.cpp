#include "exchange/pipeline_sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "base/text_file.h"
#include "exchange/sql_text.h"
#include "project/python_views.h"
#include "sql/parser.h"

namespace mlv::exchange {
namespace {

bool IsPipelineStatement(std::span<const sql::Token> tokens) {
  if (tokens.size() < 3) return false;
  if (!tokens[0].Is("CREATE"))
    return (tokens[0].Is("APPLY") && tokens[1].Is("CHANGES")) || (tokens[0].Is("AUTO") && tokens[1].Is("CDC"));
  const auto word = std::ranges::find_if(
      tokens, [](const sql::Token& token) { return !token.IsAny({"CREATE", "OR", "REPLACE", "TEMPORARY"}); });
  return word != tokens.end() && word->IsAny({"REFRESH", "PRIVATE", "STREAMING", "INCREMENTAL", "LIVE", "FLOW"});
}

std::vector<sql::Token> TokensOfPart(std::string_view sql, Position part) {
  std::vector<sql::Token> tokens = TokensOf(sql.substr(part.offset, part.length));
  std::erase_if(tokens, [](const sql::Token& token) { return token.Is(";"); });
  return tokens;
}

bool HasPipelineStatement(std::string_view sql) {
  return std::ranges::any_of(sql::SplitStatements(sql),
                             [&](Position part) { return IsPipelineStatement(TokensOfPart(sql, part)); });
}

/// Returns the script without the statements that declare nothing, or an empty string if none declares anything.
std::string DeclaringPartsOf(const std::string& sql, const std::string& origin, Import& import) {
  std::string kept;
  size_t copied = 0;
  bool declares = false;
  for (const Position part : sql::SplitStatements(sql)) {
    const std::vector<sql::Token> tokens = TokensOfPart(sql, part);
    if (tokens.empty() || tokens[0].IsAny({"SET", "RESET", "USE"})) continue;
    if (tokens[0].Is("CREATE") || IsPipelineStatement(tokens)) {
      declares = true;
      continue;
    }
    const size_t start = part.offset + tokens[0].offset;
    import.Warn(fmt::format("{}, line {}: passed over {} ..., which declares nothing", origin,
                            std::ranges::count(sql.substr(0, start), '\n') + 1, tokens[0].text));
    kept += sql.substr(copied, start - copied);
    copied = part.offset + tokens.back().end();
  }
  return declares ? kept + sql.substr(copied) : "";
}

/// Returns a Databricks cell's language, which a leading magic such as `%sql` overrides, and its code without the
/// magic.
std::pair<std::string, std::string> CodeOf(const Cell& cell) {
  const std::string_view code = Trim(cell.code.text());
  if (!code.starts_with('%')) return {cell.language, std::string(code)};
  const size_t start = code.find_first_not_of('%');
  const size_t end = std::min(code.find_first_of(" \n"), code.size());
  const std::string_view magic = start < end ? code.substr(start, end - start) : "";
  return {magic == "sql" ? kSparkSql : std::string(magic), std::string(code.substr(end))};
}

std::string ScriptOf(const Notebook& notebook, std::string_view language) {
  std::string script;
  for (const Cell& cell : notebook.cells) {
    const auto [own_language, code] = CodeOf(cell);
    if (own_language != language || code.empty() || cell.is_frozen) continue;
    if (!script.empty()) script += language == kSparkSql ? "\n-- COMMAND ----------\n\n" : "\n\n";
    script += code + "\n";
  }
  return script;
}

}  // namespace

SourceFile::SourceFile(std::filesystem::path file)
    : path(std::move(file)),
      text(ReadTextFile(path.string(), path.string())),
      notebook(ParseNotebook(path.string(), text)) {}

bool IsPipelineSource(const Notebook& notebook) {
  return HasPipelineStatement(ScriptOf(notebook, kSparkSql)) || project::IsPipelineCode(ScriptOf(notebook, kPython));
}

void CopyPipelineSource(const SourceFile& source, const std::filesystem::path& root, Import& import) {
  const std::filesystem::path& file = source.path;
  const std::string origin = file.string();
  const auto add = [&](const char* extension, const std::string& code) {
    const std::filesystem::path place = ("views" / file.lexically_relative(root)).replace_extension(extension);
    if (!code.empty() || place.stem() == "__init__")
      import.CopyFile(place.lexically_normal().generic_string(), code, origin);
  };
  const Notebook& notebook = source.notebook;
  // A script stays whole, with its comments.
  if (notebook.cells.size() == 1 && !EqualsIgnoreCase(file.extension().string(), ".ipynb")) {
    notebook.cells[0].language == kPython ? add(".py", source.text)
                                          : add(".sql", DeclaringPartsOf(source.text, origin, import));
    return;
  }
  add(".sql", DeclaringPartsOf(ScriptOf(notebook, kSparkSql), origin, import));
  add(".py", ScriptOf(notebook, kPython));
}

}  // namespace mlv::exchange
