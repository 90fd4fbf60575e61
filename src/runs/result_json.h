#pragma once

#include <string>
#include <vector>

#include "base/data_type.h"
#include "base/json.h"
#include "base/time_zone.h"
#include "base/value.h"
#include "lake/run.h"

// The shapes that `--format json` and the HTTP API share. Scripts depend on them: add keys, and never change one.
namespace mlv::runs {

Json ErrorJson(const Error& error);
Json RefreshJson(const lake::ViewResult& view);
Json NamesJson(const std::vector<lake::ObjectName>& names);
Json ColumnsJson(const Schema& schema);
/// Returns a row as a JSON array. It is text, since floats are spelled as Spark spells them. Bytes that are not UTF-8
/// become U+FFFD.
std::string RowJson(const Row& row, const Schema& schema, TimeZone zone);

}  // namespace mlv::runs
