#include "sql/token_stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "sql/parser_limits.h"

namespace mlv::sql {
namespace {

[[noreturn]] void ThrowLimit(std::string message, Position position, std::string hint) {
  throw Error({.code = ErrorCode::kLimitExceeded,
               .message = std::move(message),
               .position = position,
               .hint = std::move(hint)});
}

[[noreturn]] void ThrowTooDeep(Position position) {
  ThrowLimit(fmt::format("the statement nests more than {} levels deep", kMaxNesting), position,
             "Move inner parts to a WITH clause or to views of their own.");
}

void RequireUtf8(std::string_view text, size_t start, size_t end) {
  const std::string_view bytes = text.substr(start, end - start);
  if (IsAscii(bytes)) return;
  const std::string valid = ToValidUtf8(bytes);
  if (valid == bytes) return;
  const auto index = static_cast<size_t>(std::ranges::mismatch(bytes, valid).in1 - bytes.begin());
  ThrowSyntax("the SQL text is not valid UTF-8", {start + std::min(index, bytes.size() - 1), 1},
              "Save it with the UTF-8 encoding.");
}

std::string DescribeToken(const Token& token) {
  if (token.kind == TokenKind::kEnd) return "the end of the statement";
  constexpr size_t kLongest = 40;
  if (token.kind == TokenKind::kSymbol && static_cast<unsigned char>(token.text[0]) < ' ') {
    return fmt::format("the control character U+{:04X}", static_cast<int>(token.text[0]));
  }
  size_t length = std::min({token.text.size(), token.text.find_first_of("\r\n"), kLongest});
  while (length < token.text.size() && IsUtf8Continuation(token.text[length])) ++length;
  const std::string shown = std::string(token.text.substr(0, length)) + (length < token.text.size() ? "..." : "");
  if (token.kind == TokenKind::kString) return "the string " + shown;
  return token.kind == TokenKind::kQuotedName ? shown : "'" + shown + "'";
}

}  // namespace

TokenStream::TokenStream(std::string_view text, size_t offset) : text_(text) {
  Lexer lexer(text, offset);
  Token token = lexer.Next();
  while (token.Is(";")) token = lexer.Next();
  const size_t start = token.offset;
  for (; token.kind != TokenKind::kEnd && !token.Is(";"); token = lexer.Next()) {
    if (token.end() - start > kMaxStatementBytes) {
      ThrowLimit(fmt::format("the statement is longer than {} MiB", kMaxStatementBytes >> 20U), {start, 1},
                 "Split it, or put its rows in a file for mlv load.");
    }
    tokens_.push_back(token);
  }
  RequireUtf8(text, offset, token.end());
  // The end of the text is shown right after the last token, not on a blank line below it.
  if (token.kind == TokenKind::kEnd && !tokens_.empty()) token.offset = tokens_.back().end();
  token.kind = TokenKind::kEnd;
  tokens_.push_back(token);
  MatchParentheses();
}

void TokenStream::MatchParentheses() {
  closers_.assign(tokens_.size(), tokens_.size() - 1);
  std::vector<size_t> open;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (tokens_[i].Is("(")) {
      open.push_back(i);
      if (open.size() > kMaxNesting) ThrowTooDeep(tokens_[i].position());
    } else if (tokens_[i].Is(")") && !open.empty()) {
      closers_[open.back()] = i;
      open.pop_back();
    }
  }
}

const Token& TokenStream::Peek(size_t ahead) const { return tokens_[std::min(index_ + ahead, tokens_.size() - 1)]; }

const Token& TokenStream::Take() {
  const Token& token = Peek();
  if (token.kind != TokenKind::kEnd) ++index_;
  return token;
}

bool TokenStream::At(std::initializer_list<std::string_view> sequence) const {
  size_t ahead = 0;
  return std::ranges::all_of(sequence, [&](std::string_view spelling) { return Peek(ahead++).Is(spelling); });
}

bool TokenStream::Accept(std::initializer_list<std::string_view> sequence) {
  if (!At(sequence)) return false;
  index_ += sequence.size();
  return true;
}

bool TokenStream::AcceptAny(std::initializer_list<std::string_view> spellings) {
  if (!Peek().IsAny(spellings)) return false;
  ++index_;
  return true;
}

void TokenStream::Expect(std::string_view spelling) {
  if (Accept(spelling)) return;
  const bool is_keyword = spelling[0] >= 'A' && spelling[0] <= 'Z';
  Fail(is_keyword ? std::string(spelling) : fmt::format("'{}'", spelling));
}

size_t TokenStream::AfterParentheses(size_t ahead) const {
  return closers_[std::min(index_ + ahead, tokens_.size() - 1)] + 1 - index_;
}

Position TokenStream::Since(size_t start) const {
  const size_t end = index_ == 0 ? start : std::max(start, tokens_[index_ - 1].end());
  return {start, end - start};
}

size_t TokenStream::TakeQuestionMark() {
  Expect("?");
  return ++question_marks_;
}

std::vector<std::string> TokenStream::TakeNameParts(std::string_view what) {
  return At({"IDENTIFIER", "("}) ? TakeIdentifierClause() : std::vector{TakeName(what).name};
}

ast::Identifier TokenStream::TakeName(std::string_view what) {
  if (const size_t start = offset(); AtIdentifierClause()) {
    const std::vector<std::string> parts = TakeIdentifierClause();
    if (parts.size() > 1) ThrowSyntax(fmt::format("expected {}, which has only one part", what), Since(start));
    return {parts[0], Since(start)};
  }
  if (!Peek().IsName()) {
    Fail(what, Peek().kind == TokenKind::kString ? "Names are quoted with backticks, as in `my name`." : "");
  }
  const Token& token = Take();
  return {Unquote(token), token.position()};
}

std::vector<std::string> TokenStream::TakeIdentifierClause() {
  const size_t start = offset();
  Accept({"IDENTIFIER", "("});
  std::string text;
  for (bool more = true; more; more = Accept("||")) {
    if (Peek().kind != TokenKind::kString)
      ThrowUnsupported("here, IDENTIFIER of anything but strings and ||", Since(start));
    text += TakeString("a name in quotes");
  }
  Expect(")");
  try {
    TokenStream name(text, 0);
    std::vector<std::string> parts{name.TakeName("a name").name};
    while (name.Accept(".")) parts.push_back(name.TakeName("a name").name);
    if (name.AtEnd() && name.next_offset() == text.size() && !text.ends_with(';')) return parts;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its position would be within the string
  }
  ThrowSyntax(QuoteString(text) + " is not a name", Since(start));
}

ast::QualifiedName TokenStream::TakeQualifiedName(std::string_view what) {
  const size_t start = offset();
  std::vector<std::string> parts = TakeNameParts(what);
  while (Accept(".")) Append(parts, TakeNameParts("a name after the dot"));
  return {std::move(parts), Since(start)};
}

std::vector<ast::Identifier> TokenStream::TakeColumnNames() { return ListInParentheses(ReadColumnName); }

std::string TokenStream::TakeString(std::string_view what) {
  if (Peek().kind != TokenKind::kString) Fail(what);
  std::string text;
  while (Peek().kind == TokenKind::kString) text += Unquote(Take());
  return text;
}

int64_t TokenStream::TakeInteger(std::string_view what) {
  const std::optional<int64_t> number =
      std::ranges::all_of(Peek().text, IsDigit) ? ParseInteger(Peek().text) : std::nullopt;
  if (!number) Fail(what);
  Take();
  return *number;
}

std::string TokenStream::HintForCommonMistake() const {
  const Token& found = Peek();
  const Token previous = index_ > 0 ? tokens_[index_ - 1] : Token{};
  if (previous.Is(",") && (AtEnd() || found.IsAny({")", ",", "FROM", "WHERE"}))) {
    return "Remove the comma before it.";
  }
  if (found.IsAny({"\u2018", "\u2019", "\u201C", "\u201D"})) return "Replace curved quotes with straight ones.";
  if (found.IsAny({"{", "$"})) return "This looks like a placeholder. Put its value in its place.";
  if (found.Is("[")) return "Names are quoted with backticks, as in `my name`, not with square brackets.";
  if (found.IsAny({"%", "#"}) && index_ == 0) return "Remove notebook commands. Comments start with --.";
  if (found.Is("-") && previous.IsName() && previous.end() == found.offset) {
    return "A name with a hyphen needs backticks, as in `my-name`.";
  }
  if (found.IsAny({"CREATE", "DROP", "INSERT", "ALTER", "REFRESH", "SHOW"}) && index_ > 0) {
    return "If a new statement starts here, end the one before it with a semicolon.";
  }
  return {};
}

void TokenStream::Fail(std::string_view expected, std::string hint) const {
  if (std::string advice = HintForCommonMistake(); !advice.empty()) hint = std::move(advice);
  ThrowSyntax(fmt::format("expected {}, but found {}", expected, DescribeToken(Peek())), Peek().position(),
              std::move(hint));
}

void TokenStream::Refuse(std::initializer_list<std::string_view> sequence, std::string_view feature) const {
  if (At(sequence)) ThrowUnsupported(feature, Peek().position());
}

Nesting::Nesting(TokenStream& tokens) : tokens_(tokens), outer_height_(tokens.height_) {
  if (tokens.depth_ >= kMaxNesting) ThrowTooDeep(tokens.Peek().position());
  ++tokens.depth_;
  tokens.height_ = 0;
}

Nesting::~Nesting() {
  --tokens_.depth_;
  tokens_.height_ = std::max(outer_height_, tokens_.height_ + 1);
}

void Nesting::Grow(TokenStream& tokens) {
  if (++tokens.height_ + tokens.depth_ <= kMaxTreeHeight) return;
  ThrowLimit(fmt::format("the statement chains more than {} operators, joins or queries", kMaxTreeHeight),
             tokens.Peek().position(), "Group parts of the chain in parentheses, or split it over several views.");
}

}  // namespace mlv::sql
