// Pipe syntax and TABLESAMPLE, both of which the parser rewrites as nested queries.

#include <cmath>

#include "base/append.h"
#include "base/value_text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

ast::ExpressionPtr MakeNumber(int64_t number, TypeId type, Position position) {
  return MakeExpression(ast::Literal{Value(number), type}, position);
}

/// Reads one operator of a pipe, and returns the relation that applies the operator to `input`.
class PipeStep {
 public:
  PipeStep(TokenStream& tokens, ast::RelationPtr input)
      : tokens_(tokens), start_(input->position.offset), input_(std::move(input)) {}

  ast::RelationPtr Read() {
    if (tokens_.Accept("SELECT")) return Derive(ReadSelect(tokens_, input_), false);
    if (tokens_.Accept("AGGREGATE")) return ReadAggregate();
    if (tokens_.Accept("SET")) return ReadSet();
    if (tokens_.At("AS")) return ReadAliasOf(tokens_, input_);
    if (tokens_.At("TABLESAMPLE")) return ReadSample();
    if (tokens_.Peek().IsAny({"UNION", "INTERSECT", "EXCEPT", "MINUS"})) return ReadSetOperation();
    if (ast::RelationPtr turned = TryReadPivotOrUnpivot(tokens_, input_)) return turned;
    if (ast::RelationPtr joined = tokens_.At(",") ? nullptr : TryReadJoin(tokens_, input_)) return joined;
    ast::Query query{.body = SelectAllFrom(input_)};
    auto& select = std::get<ast::Select>(query.body);
    if (tokens_.Accept("WHERE")) {
      select.where = ReadExpression(tokens_);
    } else if (tokens_.Accept("EXTEND")) {
      Append(select.items, tokens_.List(ReadNamedExpression));
    } else if (tokens_.Accept("DROP")) {
      const ast::Star rest{.except = tokens_.List(ReadColumnPath)};
      select.items = {MakeExpression(rest, position())};
    } else if (tokens_.Peek().IsAny({"ORDER", "SORT", "CLUSTER", "DISTRIBUTE", "LIMIT", "OFFSET"})) {
      ReadQueryTail(tokens_, query);
    } else {
      tokens_.Fail("an operator such as WHERE, SELECT, EXTEND, AGGREGATE or JOIN");
    }
    return Derive(std::move(query), true);
  }

  /// Reads TABLESAMPLE. With REPEATABLE, a hash of the seed and the row decides, so every run chooses the same rows.
  ast::RelationPtr ReadSample() {
    constexpr int64_t kParts = int64_t{1} << 40U;
    tokens_.Expect("TABLESAMPLE");
    tokens_.Expect("(");
    ast::Query query{.body = SelectAllFrom(input_)};
    const std::optional<double> share = TryReadShare();
    if (!share) query.limit = ReadExpression(tokens_);
    if (!share && !tokens_.Accept("ROWS")) tokens_.Fail("PERCENT or ROWS");
    tokens_.Expect(")");
    ast::ExpressionPtr draw =
        MakeCall("*", {MakeCall("rand", {}, position()), MakeNumber(kParts, TypeId::kLong, position())}, position());
    if (tokens_.Accept("REPEATABLE")) {
      const ast::ExpressionPtr seed = tokens_.ListInParentheses(ReadExpression).back();
      const ast::ExpressionPtr hash = MakeCall("xxhash64", {seed, MakeExpression(ast::Star{}, position())}, position());
      draw = MakeCall("pmod", {hash, MakeNumber(kParts, TypeId::kLong, position())}, position());
    }
    if (share) {
      const ast::ExpressionPtr bound = MakeNumber(std::llround(*share * kParts), TypeId::kLong, position());
      std::get<ast::Select>(query.body).where = MakeCall("<", {draw, bound}, position());
    }
    return Derive(std::move(query), true);
  }

 private:
  Position position() const { return tokens_.Since(start_); }

  ast::RelationPtr Derive(ast::Query query, bool keeps_tables) const {
    return MakeRelation(
        ast::DerivedTable{.query = MakeQuery(std::move(query), position()), .keeps_tables = keeps_tables}, position());
  }

  /// Reads `10 PERCENT` or `BUCKET 1 OUT OF 10` as a fraction from 0 to 1.
  std::optional<double> TryReadShare() {
    const size_t start = tokens_.offset();
    std::optional<double> share;
    if (tokens_.Accept("BUCKET")) {
      const auto buckets = static_cast<double>(tokens_.TakeInteger("a number of buckets"));
      if (!tokens_.Accept({"OUT", "OF"})) tokens_.Fail("OUT OF");
      share = buckets / static_cast<double>(tokens_.TakeInteger("a number of buckets"));
      tokens_.Refuse({"ON"}, "TABLESAMPLE with ON");
    } else if (tokens_.Peek(1).Is("PERCENT")) {
      share = ParseDouble(tokens_.Take().text).value_or(-1) / 100;
      tokens_.Take();
    }
    if (share && (std::isnan(*share) || *share < 0 || *share > 1))
      ThrowSyntax("a sample is from 0 to 100 percent of the rows", tokens_.Since(start));
    return share;
  }

  /// Reads the assignments of `|> SET`. Each becomes a SELECT of its own, so it sees the results of those before it.
  ast::RelationPtr ReadSet() {
    for (bool more = true; more; more = tokens_.Accept(",")) {
      const ast::Identifier column = ReadColumnName(tokens_);
      tokens_.Expect("=");
      const ast::ExpressionPtr value = ReadExpression(tokens_);
      const ast::Star star{.replacement = MakeExpression(ast::Alias{value, {column}}, column.position)};
      Nesting::Grow(tokens_);
      input_ = Derive({.body = ast::Select{.items = {MakeExpression(star, position())}, .from = input_}}, true);
    }
    return input_;
  }

  /// Reads a key of AGGREGATE's GROUP BY. An integer there is a position among the input's columns.
  static ast::ExpressionPtr ReadGroupingItem(TokenStream& tokens) {
    if (tokens.Peek().IsAny({"ROLLUP", "CUBE", "GROUPING", "ALL"}) && tokens.Peek(1).IsAny({"(", "SETS", "", "|>"}))
      ThrowUnsupported("ROLLUP, CUBE, GROUPING SETS or ALL after AGGREGATE", tokens.Peek().position());
    ast::ExpressionPtr item = ReadNamedExpression(tokens);
    const auto* literal = std::get_if<ast::Literal>(&item->node);
    if (literal == nullptr || !literal->type.Is(TypeId::kInt)) return item;
    return MakeExpression(ast::Star{.only = literal->value.integer()}, item->position);
  }

  /// Reads `|> AGGREGATE`, whose output has the grouping keys first and then the aggregates.
  ast::RelationPtr ReadAggregate() {
    ast::Select select{.from = input_, .group_by = ast::GroupBy{}};
    const auto aggregates =
        tokens_.At({"GROUP", "BY"}) ? std::vector<ast::ExpressionPtr>() : tokens_.List(ReadNamedExpression);
    if (tokens_.Accept({"GROUP", "BY"})) select.items = tokens_.List(ReadGroupingItem);
    for (const ast::ExpressionPtr& item : select.items)
      select.group_by->keys.push_back(MakeNumber(std::ssize(select.group_by->keys) + 1, TypeId::kInt, item->position));
    Append(select.items, aggregates);
    return Derive({.body = std::move(select)}, false);
  }

  ast::RelationPtr ReadSetOperation() {
    ast::SetOperation operation{.kind = tokens_.At("UNION") ? ast::SetOperator::kUnion : ast::SetOperator::kExcept};
    if (tokens_.Take().Is("INTERSECT")) operation.kind = ast::SetOperator::kIntersect;
    operation.all = tokens_.Accept("ALL");
    if (!operation.all) tokens_.Accept("DISTINCT");
    const size_t start = tokens_.offset();
    ast::Query right = ReadQueryPrimary(tokens_);
    operation.inputs = {MakeQuery({.body = SelectAllFrom(input_)}, input_->position),
                        MakeQuery(std::move(right), tokens_.Since(start))};
    return Derive({.body = std::move(operation)}, false);
  }

  TokenStream& tokens_;
  size_t start_;
  ast::RelationPtr input_;
};

}  // namespace

ast::Query ReadPipe(TokenStream& tokens, ast::Query first, size_t start) {
  const auto* select = std::get_if<ast::Select>(&first.body);
  // After a bare `FROM t` or `TABLE t`, the steps can still name `t`. There the star has the position of the table.
  const bool is_bare =
      select != nullptr && select->from && select->items[0]->position.offset == select->from->position.offset;
  ast::RelationPtr rows = MakeRelation(
      ast::DerivedTable{.query = MakeQuery(std::move(first), tokens.Since(start)), .keeps_tables = is_bare},
      tokens.Since(start));
  while (tokens.Accept("|>")) {
    rows = PipeStep(tokens, std::move(rows)).Read();
    // A step is a relation, a query and a SELECT, each of which the binder recurses into.
    for (int level = 0; level < 3; ++level) Nesting::Grow(tokens);
  }
  return {.body = SelectAllFrom(std::move(rows))};
}

ast::RelationPtr ReadSampleOf(TokenStream& tokens, ast::RelationPtr input) {
  return tokens.At({"TABLESAMPLE", "("}) ? PipeStep(tokens, std::move(input)).ReadSample() : input;
}

}  // namespace mlv::sql
