// Handles queries in syntax that Spark has and this parser does not support, by scanning their tokens for table names.

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

/// Finds the names that stand where a query takes a table.
class TableScanner {
 public:
  explicit TableScanner(TokenStream& tokens) : tokens_(tokens) {}

  /// Takes the tokens up to the end, or to the parenthesis that closes this level.
  void ScanLevel(bool wants_table) {
    const Nesting nesting(tokens_);
    const size_t outer_tables = common_tables_.size();
    // FROM is also a word of some calls, as in extract(YEAR FROM d).
    bool is_query = wants_table || tokens_.Peek().IsAny({"FROM", "TABLE"});
    bool is_in_from = wants_table;
    while (!tokens_.AtEnd() && !tokens_.At(")")) {
      if (tokens_.Accept("(")) {
        ScanLevel(std::exchange(wants_table, false));
        tokens_.Accept(")");
      } else if (tokens_.Accept({"NOT", "DISTINCT", "FROM"}) || tokens_.Accept({"IS", "DISTINCT", "FROM"}) ||
                 tokens_.Accept({"LATERAL", "VIEW"})) {
        wants_table = false;
        is_in_from = is_in_from && !tokens_.Peek(1).Is("(") && !tokens_.At("OUTER");
      } else if ((tokens_.At("WITH") && ScanCommonTables()) ||
                 tokens_.AcceptAny({"SELECT", "VALUES", "WHERE", "GROUP", "HAVING", "WINDOW", "ORDER", "SORT",
                                    "CLUSTER", "DISTRIBUTE", "LIMIT", "UNION", "EXCEPT", "INTERSECT", "MINUS", "|>"})) {
        is_query = true;
        is_in_from = wants_table = false;
      } else if ((is_query && tokens_.AcceptAny({"FROM", "JOIN", "TABLE"})) || (is_in_from && tokens_.Accept(","))) {
        is_in_from = wants_table = true;
      } else if (std::exchange(wants_table, false) && tokens_.Peek().IsName() && !tokens_.At("LATERAL")) {
        TakeTable();
      } else if (tokens_.Take().Is(".")) {
        tokens_.Take();
      }
    }
    common_tables_.resize(outer_tables);
  }

  std::vector<ast::QualifiedName> found;

 private:
  void TakeTable() {
    ast::QualifiedName name = tokens_.TakeQualifiedName("a table");
    const bool is_common = name.parts.size() == 1 && std::ranges::count(common_tables_, ToLower(name.parts[0])) > 0;
    if (!is_common && !tokens_.At("(")) found.push_back(std::move(name));
  }

  /// Scans a WITH clause and notes its names. Returns false, having taken only WITH, if the word has another use here.
  bool ScanCommonTables() {
    tokens_.Take();
    if (tokens_.Peek().IsAny({"(", "ROLLUP", "CUBE", "ORDINALITY"})) return false;
    const bool is_recursive = tokens_.Accept("RECURSIVE");
    for (bool more = true; more && tokens_.Peek().IsName(); more = tokens_.Accept(",")) {
      const std::string name = ToLower(Unquote(tokens_.Take()));
      if (is_recursive) common_tables_.push_back(name);
      while (!tokens_.AtEnd() && !tokens_.Accept("AS")) tokens_.Take();
      tokens_.Expect("(");
      ScanLevel(false);
      tokens_.Expect(")");
      common_tables_.push_back(name);
    }
    return true;
  }

  TokenStream& tokens_;
  std::vector<std::string> common_tables_;
};

}  // namespace

ast::QueryPtr ReadQueryOrKeepText(TokenStream& tokens) {
  TokenStream again = tokens;
  try {
    return ReadQuery(tokens);
  } catch (const Error& refusal) {
    if (refusal.code() != ErrorCode::kUnsupported && refusal.code() != ErrorCode::kUnsupportedType) throw;
    tokens = std::move(again);
    const size_t start = tokens.offset();
    TableScanner scanner(tokens);
    scanner.ScanLevel(false);
    ast::UnparsedQuery body{std::make_shared<const Error>(refusal), std::move(scanner.found)};
    return MakeQuery({.body = std::move(body)}, tokens.Since(start));
  }
}

}  // namespace mlv::sql
