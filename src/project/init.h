#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mlv::project {

/// Writes a small working project to a folder, which need not exist, and returns the paths of its files. If one of them
/// exists already, throws kInvalidProject and writes nothing. An existing .gitignore is appended to.
std::vector<std::string> StartProject(const std::filesystem::path& folder);

}  // namespace mlv::project
