#include "exchange/notebook/python_declarations.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.h"
#include "exchange/notebook/python_text.h"
#include "exchange/notebook/steps.h"

namespace mlv::exchange {
namespace {

/// A statement at the outermost level of a cell, with its decorators and its block.
struct OuterStatement {
  size_t cell = 0;
  size_t start = 0;
  size_t end = 0;
  /// The statement's tokens in lower case, joined without spaces.
  std::string spelling;
  /// The names that the statement may define or assign.
  std::set<std::string> defined;
  /// Every word in the statement. Words in strings count too, since an f-string or a suite of rules refers to names
  /// there.
  std::set<std::string> words;
  bool is_taken = false;
};

void AddWords(std::string_view text, std::set<std::string>& words) {
  std::string word;
  for (const char character : std::string(text) + ' ') {
    if (IsPythonWordByte(character)) {
      word += character;
    } else if (!word.empty()) {
      words.insert(std::exchange(word, {}));
    }
  }
}

void AddLine(const PythonLine& line, bool is_in_function, OuterStatement& statement) {
  const std::vector<PythonToken>& tokens = line.tokens;
  statement.end = tokens.back().offset + tokens.back().text.size();
  for (const PythonToken& token : tokens) {
    statement.spelling += ToLower(token.text);
    AddWords(token.text, statement.words);
  }
  if (is_in_function) return;
  if (tokens.size() > 1 && (tokens[0].text == "def" || tokens[0].text == "class")) {
    statement.defined.emplace(tokens[1].text);
    return;
  }
  // An assignment defines the names before its first `=`, unless that sign is inside a call.
  const auto sign =
      std::ranges::find_if(tokens, [](const auto& token) { return token.text == "=" || token.text == "("; });
  if (sign == tokens.end() || sign->text != "=") return;
  for (auto token = tokens.begin(); token != sign; ++token) AddWords(token->text, statement.defined);
}

void SplitCell(const std::string& code, size_t cell, std::vector<OuterStatement>& statements) {
  const std::vector<PythonLine> lines = SplitPython(code).value_or(std::vector<PythonLine>());
  bool follows_decorator = false;
  bool is_definition = false;
  for (const PythonLine& line : lines) {
    const std::string_view first = line.tokens.front().text;
    const bool is_inner = line.indent > lines.front().indent;
    const bool goes_on =
        follows_decorator || first == "else" || first == "elif" || first == "except" || first == "finally";
    if (&line == &lines.front() || (!is_inner && !goes_on))
      statements.push_back({.cell = cell, .start = line.tokens.front().offset});
    AddLine(line, is_inner && is_definition, statements.back());
    if (is_inner) continue;
    follows_decorator = first == "@";
    is_definition = first == "def" || first == "class";
  }
}

bool IsDeclaration(const OuterStatement& statement) { return statement.spelling.find("@fmlv.") != std::string::npos; }

/// Whether the statement prepares the session, and so must stay in the notebook as well as go into the script.
bool IsPreparation(const OuterStatement& statement) {
  const bool is_import = statement.words.contains("import") &&
                         (statement.spelling.starts_with("import") || statement.spelling.starts_with("from"));
  return is_import ||
         std::ranges::any_of(
             std::initializer_list<std::string_view>{"spark.conf.set(", "spark.sql(\"use ", "spark.sql('use "},
             [&](std::string_view start) { return statement.spelling.starts_with(start); });
}

void TakeWhatIsUsed(std::vector<OuterStatement>& statements) {
  std::set<std::string> used;
  const auto is_used = [&](const std::string& name) { return used.contains(name) && name != "spark"; };
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (OuterStatement& statement : statements) {
      const bool is_needed = IsDeclaration(statement) || IsPreparation(statement) ||
                             statement.spelling.starts_with("spark.udf.register(") ||
                             std::ranges::any_of(statement.defined, is_used);
      if (statement.is_taken || !is_needed) continue;
      statement.is_taken = has_grown = true;
      used.insert(statement.words.begin(), statement.words.end());
    }
  }
}

}  // namespace

std::string TakePythonDeclarations(Notebook& notebook) {
  std::vector<OuterStatement> statements;
  for (size_t index = 0; index < notebook.cells.size(); ++index) {
    Cell& cell = notebook.cells[index];
    if (cell.is_frozen || cell.language.empty() || WithoutMagic(cell).language != kPython) continue;
    cell = WithoutMagic(cell);
    SplitCell(cell.code.text(), index, statements);
  }
  if (std::ranges::none_of(statements, IsDeclaration)) return {};
  TakeWhatIsUsed(statements);
  std::string script;
  // Work backwards, so that the offsets of the earlier statements stay valid.
  for (const auto& statement : std::views::reverse(statements)) {
    if (!statement.is_taken) continue;
    Excerpt& code = notebook.cells[statement.cell].code;
    script.insert(
        0, code.text().substr(statement.start, statement.end - statement.start) + (script.empty() ? "\n" : "\n\n"));
    if (IsPreparation(statement)) continue;
    Excerpt rest = code.Part(0, statement.start);
    rest.Append(code.Part(statement.end));
    code = std::move(rest);
  }
  // In Fabric, fmlv is available without an import.
  return script.find("import fmlv") == std::string::npos ? "import fmlv\n\n" + script : script;
}

}  // namespace mlv::exchange
