#include "formats/files/zip_archive.h"

#include <fmt/format.h>
#include <zip.h>

#include "base/shared_library.h"

namespace mlv::formats {
namespace {

constexpr const char* kLibzip = "libzip.so.5";

}  // namespace

ZipArchive::ZipArchive(const DataFile& file)
    : archive_(MLV_LIBRARY_FUNCTION(kLibzip, zip_open)(file.path.c_str(), ZIP_RDONLY, nullptr),
               MLV_LIBRARY_FUNCTION(kLibzip, zip_discard)) {
  if (!archive_) RefuseFile(file.name, "the ZIP archive is damaged or cut short");
}

std::vector<std::string> ZipArchive::Names() const {
  std::vector<std::string> names(MLV_LIBRARY_FUNCTION(kLibzip, zip_get_num_entries)(archive_.get(), 0));
  for (size_t index = 0; index < names.size(); ++index) {
    const char* name = MLV_LIBRARY_FUNCTION(kLibzip, zip_get_name)(archive_.get(), index, 0);
    if (name != nullptr) names[index] = name;
  }
  return names;
}

void ZipArchive::Extract(size_t index, const std::string& name, const ByteSink& sink) const {
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> member(
      MLV_LIBRARY_FUNCTION(kLibzip, zip_fopen_index)(archive_.get(), index, 0),
      MLV_LIBRARY_FUNCTION(kLibzip, zip_fclose));
  if (!member) {
    RefuseFile(name,
               fmt::format("it cannot be unpacked ({})", MLV_LIBRARY_FUNCTION(kLibzip, zip_strerror)(archive_.get())));
  }
  std::string buffer(size_t{1} << 17U, '\0');
  while (true) {
    const int64_t count = MLV_LIBRARY_FUNCTION(kLibzip, zip_fread)(member.get(), buffer.data(), buffer.size());
    if (count < 0) RefuseFile(name, "the ZIP archive is damaged");
    if (count == 0) return;
    sink({buffer.data(), static_cast<size_t>(count)});
  }
}

}  // namespace mlv::formats
