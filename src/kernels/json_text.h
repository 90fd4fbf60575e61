#pragma once

#include <string>

#include "base/json_tree.h"

// JSON as Spark writes it.
namespace mlv::kernels {

/// Writes JSON without blanks, and each fraction as Java prints its double.
std::string CompactJson(const JsonNode& node);

/// Spark escapes characters beyond U+FFFF where it copies JSON as bytes.
std::string WithSurrogatesEscaped(std::string json);

/// The content of a string, or the JSON of anything else.
inline std::string TextOfJson(const JsonNode& node) {
  return node.Is(JsonNode::Kind::kString) ? node.text : WithSurrogatesEscaped(CompactJson(node));
}

}  // namespace mlv::kernels
