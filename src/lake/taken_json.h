#pragma once

#include "lake/json_fields.h"
#include "lake/record.h"

// What a record and a manifest have in common.
namespace mlv::lake {

Json TakenToJson(const Taken& taken);
Taken TakenFromJson(const Json& json);

}  // namespace mlv::lake
