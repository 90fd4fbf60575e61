#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "delta/actions.h"

namespace mlv::delta {

/// The content of a commit or checkpoint file. Only a V2 checkpoint has sidecars, which hold its file actions.
struct LogFileContent {
  Actions actions;
  std::vector<std::string> sidecars;
};

/// Reads a commit or a JSON checkpoint. Errors name `origin` and the line.
LogFileContent ParseActions(std::string text, std::string_view origin);

/// Returns the content of a commit file, with the commitInfo action first.
std::string FormatActions(const Actions& actions);

}  // namespace mlv::delta
