#include "lake/files/direct_reads.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "lake/files/queried_rows.h"
#include "lake/lake.h"

namespace mlv::lake {

plan::PlanPtr DirectReads::Read(Lake& lake, const plan::FileRequest& request) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [earlier, rows] : known_) {
    if (earlier.files == request.files && earlier.time_zone == request.time_zone) return plan::MakeCopy(rows);
  }
  const FileQuery query = ParseFileQuery(lake, request);
  FolderListing listing = ListLocation(lake, query.location, query.options.format.value());
  ChooseFiles(query, listing);
  if (listing.files.empty() && query.declared.empty()) {
    throw Error({.code = ErrorCode::kPathNotFound,
                 .message = fmt::format("{} has no file of the format {}, so its columns are not known", query.location,
                                        FormatNameOf(query)),
                 .hint = "Put a file there first, or give the columns in the option schema."});
  }
  formats::InputRequest files;
  for (const std::string& path : copies_.PathsOf(listing.files))
    files.files.push_back({.path = path, .label = listing.files[files.files.size()].label});
  const plan::PlanPtr rows = InspectQueriedFiles(lake.database(), query, listing.files, std::move(files)).rows;
  return plan::MakeCopy(known_.emplace_back(request, ShowQueriedFiles(rows, query.rescued_column)).second);
}

}  // namespace mlv::lake
