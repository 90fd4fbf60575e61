#include "storage/secret_file.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/error_code.h"
#include "base/uuid.h"

namespace mlv::storage {

// The file is written in a folder that others cannot enter, and leaves it only once it has its mode.
void ReplaceSecret(const Place& file, std::string_view bytes) {
  const Place folder = file.Parent().Child(fmt::format(".{}.tmp", NewUuid()));
  file.Parent().CreateFolder();
  if (::mkdir(folder.path().c_str(), S_IRWXU) != 0) {
    throw Error(ErrorCode::kStorage,
                fmt::format("cannot write {}: {}", file.path(), std::generic_category().message(errno)));
  }
  const Place draft = folder.Child(file.name());
  draft.Replace(bytes);
  RestrictToOwner(draft);
  file.store().Publish(std::array{Move{.from = draft.path(), .to = file.path()}});
  folder.Delete();
}

void RestrictToOwner(const Place& file) {
  if (file.IsLocal()) ::chmod(file.path().c_str(), S_IRUSR | S_IWUSR);
}

}  // namespace mlv::storage
