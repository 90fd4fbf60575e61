#pragma once

#include <string>
#include <utility>
#include <vector>

#include "lake/object.h"

// How SHOW and DESCRIBE present an object.
namespace mlv::statements {

/// Returns an object's properties, without those that LakeViews keeps for itself.
delta::Properties UserProperties(const lake::Object& object);

/// Returns the name in the form "lake.schema.name".
std::string FullNameOf(const lake::Lake& lake, const lake::Object& object);

/// Writes names as SQL in parentheses, as in "(id, `unit price`)".
std::string NameList(std::vector<std::string> names);

/// The statement that SHOW CREATE prints.
std::string CreateSql(const lake::Object& object);

/// The labelled lines of DESCRIBE EXTENDED and SHOW TABLE EXTENDED.
std::vector<std::pair<std::string, std::string>> DetailsOf(const lake::Lake& lake, const lake::Object& object);

}  // namespace mlv::statements
