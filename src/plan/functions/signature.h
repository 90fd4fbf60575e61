#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/data_type.h"

// The parsed notation of FunctionForm::signature.
namespace mlv::plan {

struct TypePattern {
  enum class Kind : uint8_t {
    kExact,     // `type`
    kClass,     // `name` is "numeric", "any", ...
    kVariable,  // `name` is a capital letter.
    kArgument,  // "$0": the type of the argument that `name` numbers.
    kNested,    // `type` is the outer array, map or struct; `children` are the patterns of its fields.
    kLambda,    // `children` are the parameters, then the result.
  };

  Kind kind = Kind::kExact;
  DataType type;
  std::string_view name;
  std::vector<TypePattern> children;
};

struct Parameter {
  std::string_view name;
  TypePattern type;
  bool is_constant = false;
  bool repeats = false;
  std::string_view default_sql;
};

struct Signature {
  std::vector<Parameter> parameters;
  TypePattern result;

  bool Takes(size_t argument_count) const;
  const Parameter& ParameterAt(size_t argument) const;
};

/// Parses a signature. The result holds views into `text`, which must outlive it.
Signature ParseSignature(std::string_view text);
/// Parses type patterns that are separated by commas. The result also holds views into `text`.
std::vector<TypePattern> ParseTypePatterns(std::string_view text);

}  // namespace mlv::plan
