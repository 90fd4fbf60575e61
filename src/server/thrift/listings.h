#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "statements/session.h"

// The results of JDBC's DatabaseMetaData, with the columns that Spark's Thrift server gives.
namespace mlv::server::thrift {

/// A request for metadata, such as the tables or columns whose names match some patterns.
struct Listing {
  /// The values are the numbers that the protocol gives to these types of operation.
  enum class Kind : uint8_t { kTypes = 1, kCatalogs, kSchemas, kTables, kTableTypes, kColumns, kFunctions, kKeys };

  Kind kind = Kind::kSchemas;
  /// LIKE patterns for the three kinds of name, which ignore case. An empty pattern matches everything.
  std::string schema;
  std::string name;
  std::string column;
  std::vector<std::string> table_types;
};

std::string EncodeListing(const Listing& listing);
/// Answers an encoded Listing. It runs in a worker.
void List(statements::Session& session, std::string_view encoded, statements::Output& output);

}  // namespace mlv::server::thrift
