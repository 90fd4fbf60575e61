#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/files/compression.h"
#include "formats/files/data_file.h"

struct zip;

namespace mlv::formats {

/// A ZIP archive, read with libzip. Its methods throw kInvalidFile.
class ZipArchive {
 public:
  explicit ZipArchive(const DataFile& file);

  /// Lists the names of the archive's members, in the order of their indexes.
  std::vector<std::string> Names() const;
  /// Passes the content of a member to `sink`. `name` is for messages.
  void Extract(size_t index, const std::string& name, const ByteSink& sink) const;

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

}  // namespace mlv::formats
