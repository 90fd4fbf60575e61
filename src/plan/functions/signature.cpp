#include "plan/functions/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"

namespace mlv::plan {
namespace {

std::optional<DataType> FindFlatType(std::string_view name) {
  if (name == "variant") return TypeId::kVariant;
  if (name == "calendar") return TypeId::kCalendarInterval;
  for (auto id = static_cast<int>(TypeId::kBoolean); id <= static_cast<int>(TypeId::kTimestampNtz); ++id) {
    DataType type(static_cast<TypeId>(id));
    if (type.ToString() == name) return type;
  }
  return std::nullopt;
}

class SignatureReader {
 public:
  explicit SignatureReader(std::string_view text) : whole_(text), rest_(text) {}

  Signature ReadSignature() {
    Signature signature;
    if (!Trim(rest_).empty() && !Trim(rest_).starts_with("->")) {
      do {
        signature.parameters.push_back(ReadParameter());
      } while (Accept(","));
    }
    if (Accept("->")) signature.result = ReadPattern();
    if (!Trim(rest_).empty()) ThrowMalformed();
    return signature;
  }

  std::vector<TypePattern> ReadPatterns() {
    std::vector<TypePattern> patterns;
    do {
      patterns.push_back(ReadPattern());
    } while (Accept(","));
    return patterns;
  }

 private:
  using Kind = TypePattern::Kind;

  Parameter ReadParameter() {
    Parameter parameter{.name = ReadWord()};
    parameter.is_constant = Accept("const ");
    parameter.type = ReadPattern();
    parameter.repeats = Accept("...");
    if (Accept("= ")) parameter.default_sql = ReadDefault();
    return parameter;
  }

  std::string_view ReadDefault() {
    const size_t start = rest_.starts_with('\'') ? rest_.find('\'', 1) : 0;
    const std::string_view sql = rest_.substr(0, rest_.find_first_of(", ", start));
    rest_.remove_prefix(sql.size());
    return sql;
  }

  TypePattern ReadPattern() {
    if (Accept("$")) return {.kind = Kind::kArgument, .name = ReadWord()};
    if (Accept("(")) {
      TypePattern lambda{.kind = Kind::kLambda, .children = ReadPatterns()};
      Expect(") =>");
      lambda.children.push_back(ReadPattern());
      return lambda;
    }
    const std::string_view name = ReadWord();
    if (Accept("<")) return ReadNested(name);
    if (Accept("(")) return ReadDecimalSize();
    if (name.size() == 1) return {.kind = Kind::kVariable, .name = name};
    if (const std::optional<DataType> type = FindFlatType(name)) return {.type = *type};
    return {.kind = Kind::kClass, .name = name};
  }

  TypePattern ReadDecimalSize() {
    const auto precision = static_cast<int>(ConsumeNumber(rest_, 1, 2).value_or(0));
    Expect(",");
    const auto scale = static_cast<int>(ConsumeNumber(rest_, 1, 2).value_or(0));
    Expect(")");
    return {.type = DataType::Decimal(precision, scale)};
  }

  TypePattern ReadNested(std::string_view name) {
    TypePattern nested{.kind = Kind::kNested};
    if (name == "struct") {
      Schema fields;
      do {
        fields.push_back({.name = std::string(ReadWord())});
        Expect(":");
        nested.children.push_back(ReadPattern());
      } while (Accept(","));
      nested.type = DataType::Struct(std::move(fields));
    } else {
      nested.type = name == "map" ? DataType::Map({}, {}) : DataType::Array({});
      nested.children = ReadPatterns();
    }
    Expect(">");
    return nested;
  }

  std::string_view ReadWord() {
    rest_ = Trim(rest_);
    const auto* end =
        std::ranges::find_if(rest_, [](char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
    const std::string_view word(rest_.begin(), end);
    if (word.empty()) ThrowMalformed();
    rest_.remove_prefix(word.size());
    return word;
  }

  bool Accept(std::string_view token) {
    rest_ = Trim(rest_);
    return ConsumePrefix(rest_, token);
  }

  void Expect(std::string_view token) {
    if (!Accept(token)) ThrowMalformed();
  }

  [[noreturn]] void ThrowMalformed() const {
    ThrowInternal(fmt::format("the signature '{}' is malformed at '{}'", whole_, rest_));
  }

  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

bool Signature::Takes(size_t argument_count) const {
  if (argument_count > parameters.size()) return !parameters.empty() && parameters.back().repeats;
  return argument_count == parameters.size() || !parameters[argument_count].default_sql.empty();
}

const Parameter& Signature::ParameterAt(size_t argument) const {
  return parameters.at(std::min(argument, parameters.size() - 1));
}

Signature ParseSignature(std::string_view text) { return SignatureReader(text).ReadSignature(); }
std::vector<TypePattern> ParseTypePatterns(std::string_view text) { return SignatureReader(text).ReadPatterns(); }

}  // namespace mlv::plan
