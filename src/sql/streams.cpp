// STREAM, and the ways to name files in FROM.

#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

/// Returns the text of a literal, or of literals that are joined by `||` or concat. Throws for any other expression.
std::string TextOfConstant(const ast::Expression& expression) {
  if (const auto* literal = std::get_if<ast::Literal>(&expression.node);
      literal != nullptr && !literal->value.is_null()) {
    if (literal->type.Is(TypeId::kString)) return literal->value.text();
    if (literal->type.Is(TypeId::kBoolean)) return literal->value == Value(true) ? "true" : "false";
    if (literal->type.IsIntegral()) return std::to_string(literal->value.integer());
  }
  if (const auto* time = std::get_if<ast::TimestampLiteral>(&expression.node)) return time->text;
  const auto* call = std::get_if<ast::Call>(&expression.node);
  if (call == nullptr || call->name != "concat")
    ThrowSyntax("expected a string, a whole number, true or false", expression.position);
  std::string text;
  for (const ast::ExpressionPtr& part : call->arguments) text += TextOfConstant(*part);
  return text;
}

std::string ReadConstant(TokenStream& tokens) { return TextOfConstant(*ReadExpression(tokens)); }

void AddFileOption(ast::FileRead& files, const std::string& written, std::string value, Position position) {
  std::string key = ToLower(written);
  if (constexpr std::string_view kPrefix = "cloudfiles."; key.starts_with(kPrefix)) key.erase(0, kPrefix.size());
  const auto [option, is_new] = files.options.emplace(key, value);
  if (!is_new && option->second != value)
    ThrowSyntax("the option " + QuoteString(written) + " is given twice", position);
}

/// Reads the arguments of `read_files(`, up to the closing parenthesis.
ast::FileRead ReadNamedOptions(TokenStream& tokens) {
  tokens.Accept({"PATH", "=>"});
  ast::FileRead files{.path = ReadConstant(tokens)};
  while (tokens.Accept(",")) {
    const Position position = tokens.Peek().position();
    const std::string key = ReadPropertyKey(tokens);
    tokens.Expect("=>");
    AddFileOption(files, key, ReadConstant(tokens), position);
  }
  return files;
}

/// Reads the arguments of `cloud_files(`, up to the closing parenthesis.
ast::FileRead ReadOptionMap(TokenStream& tokens) {
  ast::FileRead files{.path = ReadConstant(tokens), .is_stream = true};
  tokens.Expect(",");
  files.options["format"] = ReadConstant(tokens);
  if (tokens.Accept({",", "MAP", "("})) {
    for (bool more = !tokens.At(")"); more; more = tokens.Accept(",")) {
      const Position position = tokens.Peek().position();
      const std::string key = ReadConstant(tokens);
      tokens.Expect(",");
      AddFileOption(files, key, ReadConstant(tokens), position);
    }
    tokens.Expect(")");
  }
  files.options.emplace("infercolumntypes", "false");
  return files;
}

// Whether a path such as csv.`a/b` comes next. No table's name contains a slash or a dot, so these mark a path.
bool AtPathOfFiles(const TokenStream& tokens) {
  const Token& path = tokens.Peek(2);
  return tokens.Peek().IsAny({"CSV", "JSON", "PARQUET", "TEXT", "ORC", "AVRO", "XML", "BINARYFILE", "DELTA"}) &&
         tokens.Peek(1).Is(".") && path.kind == TokenKind::kQuotedName &&
         path.text.find_first_of("/.") != std::string_view::npos;
}

/// Reads a path such as csv.`a/b`, with the defaults of Spark's readers: a CSV file has no header, and only strings.
ast::FileRead ReadPathOfFiles(TokenStream& tokens) {
  const std::string format = ToLower(tokens.Take().text);
  tokens.Take();
  ast::FileRead files{.path = Unquote(tokens.Take()), .options = {{"format", format}, {"schemaevolutionmode", "none"}}};
  if (format == "csv") files.options.insert({{"header", "false"}, {"infercolumntypes", "false"}});
  return files;
}

ast::Streaming ReadStreamOptions(TokenStream& tokens) {
  ast::Streaming streaming = ast::Streaming::kYes;
  if (!tokens.Accept({"WITH", "("})) return streaming;
  for (bool more = true; more; more = tokens.Accept(",")) {
    const Position position = tokens.Peek().position();
    const std::string key = ReadPropertyKey(tokens);
    tokens.AcceptAny({"=", "=>"});
    const std::string value = tokens.Peek().IsAny({",", ")"}) ? "true" : ToLower(ReadConstant(tokens));
    if (EqualsIgnoreCase(key, "skipChangeCommits")) {
      if (value != "true" && value != "false") ThrowSyntax("skipChangeCommits must be true or false", position);
      if (value == "true") streaming = ast::Streaming::kSkippingChanges;
    } else if (!EqualsIgnoreCase(key, "maxFilesPerTrigger") && !EqualsIgnoreCase(key, "maxBytesPerTrigger")) {
      ThrowUnsupported("the option " + key + " of a stream", position);
    }
  }
  tokens.Expect(")");
  return streaming;
}

// Whether the keyword STREAM comes next. If a clause or a join follows the word, it is the name of a table instead.
bool AtStream(const TokenStream& tokens) {
  if (!tokens.At("STREAM")) return false;
  const Token& next = tokens.Peek(1);
  return next.Is("(") ||
         (next.IsName() && !next.IsAny({"AS",     "WHERE",   "GROUP",   "ORDER",     "SORT",    "CLUSTER", "DISTRIBUTE",
                                        "HAVING", "QUALIFY", "WINDOW",  "LIMIT",     "OFFSET",  "UNION",   "INTERSECT",
                                        "EXCEPT", "MINUS",   "JOIN",    "INNER",     "CROSS",   "LEFT",    "RIGHT",
                                        "FULL",   "SEMI",    "ANTI",    "NATURAL",   "LATERAL", "ON",      "USING",
                                        "PIVOT",  "UNPIVOT", "VERSION", "TIMESTAMP", "FOR",     "SELECT",  "KEYS"}));
}

}  // namespace

std::optional<ast::FileRead> TryReadFiles(TokenStream& tokens) {
  if (AtPathOfFiles(tokens)) return ReadPathOfFiles(tokens);
  if (!tokens.Peek(1).Is("(")) return std::nullopt;
  const Token& function = tokens.Peek();
  if (function.IsAny({"READ_KAFKA", "READ_KINESIS", "READ_PULSAR", "READ_PUBSUB", "READ_STATESTORE", "EVENT_LOG"}))
    ThrowUnsupported(ToLower(function.text), function.position());
  if (!function.IsAny({"READ_FILES", "CLOUD_FILES"})) return std::nullopt;
  tokens.Take();
  tokens.Take();
  ast::FileRead files = function.Is("READ_FILES") ? ReadNamedOptions(tokens) : ReadOptionMap(tokens);
  if (!tokens.Accept(")")) tokens.Fail("',' or ')'");
  return files;
}

ast::RelationPtr TryReadStream(TokenStream& tokens) {
  if (!AtStream(tokens)) return nullptr;
  const size_t start = tokens.Take().offset;
  const bool has_parentheses = tokens.Accept("(");
  if (has_parentheses && tokens.At("SELECT"))
    tokens.Fail("the name of a table", "Write SELECT ... FROM STREAM(table).");
  if (std::optional<ast::FileRead> files = TryReadFiles(tokens)) {
    if (has_parentheses) tokens.Expect(")");
    files->is_stream = true;
    return MakeRelation(*std::move(files), tokens.Since(start));
  }
  ast::TableReference table{.name = tokens.TakeQualifiedName("a table name")};
  if (has_parentheses) tokens.Expect(")");
  table.streaming = ReadStreamOptions(tokens);
  return MakeRelation(std::move(table), tokens.Since(start));
}

}  // namespace mlv::sql
