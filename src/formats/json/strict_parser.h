#pragma once

#include <memory>
#include <string_view>

#include "base/json_tree.h"

namespace mlv::formats {

/// Parses standard JSON with simdjson. Numbers keep their spelling, so that decimals are exact.
class StrictParser {
 public:
  StrictParser();
  ~StrictParser();

  /// Reads `text`, which must be one whole object, into `record`, whose memory is used again. Returns false if the text
  /// is not standard JSON, or is nested very deeply.
  bool Parse(std::string_view text, JsonNode& record);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mlv::formats
