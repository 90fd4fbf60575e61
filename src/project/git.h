#pragma once

#include <filesystem>
#include <string>

namespace mlv::project {

/// Returns the checked-out commit, followed by "-dirty" if mlv.toml or views/ differs from it. Returns an empty string
/// outside a repository, before its first commit, or if Git is not installed.
std::string FindGitCommit(const std::filesystem::path& project);

}  // namespace mlv::project
