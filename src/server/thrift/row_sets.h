#pragma once

#include <hive_types.h>

#include <string_view>
#include <vector>

#include "base/data_type.h"

namespace mlv::server::thrift {

wire::ResultSchema DescribeResult(const Schema& schema);

/// Transposes rows that AppendRow has encoded, one piece each, into Thrift's columns.
std::vector<wire::Column> ColumnsOfRows(std::string_view rows, const Schema& schema);

}  // namespace mlv::server::thrift
