#pragma once

#include "sql/query.h"
#include "sql/token_stream.h"

// Handles queries in syntax that Spark has and this parser does not support, by scanning their tokens for table names.
namespace mlv::sql {

/// Reads a query that ends its statement. If its syntax is unsupported, its body is an ast::UnreadQuery.
ast::QueryPtr ReadQueryOrKeepText(TokenStream& tokens);

}  // namespace mlv::sql
