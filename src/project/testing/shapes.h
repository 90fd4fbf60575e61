#pragma once

#include <map>
#include <set>

#include "lake/graph.h"
#include "project/testing/sandbox.h"

namespace mlv::project::testing {

/// Finds the columns of a test's inputs from the project alone, so that a test means the same on every machine.
class ShapeFinder {
 public:
  /// All three arguments must outlive this object.
  ShapeFinder(const Project& project, const lake::Graph& outline, lake::Lake& scratch)
      : project_(project), outline_(outline), typed_(scratch, 0) {}

  /// Returns the known columns of a table or view. For a view that depends on an undeclared table, only its select list
  /// is known. Throws the view's error if it is invalid whatever columns such tables have.
  const Shape& Of(const lake::ObjectName& name);
  /// Returns the columns that a view of files reads from its files: the declared ones, and the file's path.
  Shape OfFiles(const Declaration& view);

 private:
  Shape Find(const Declaration& declaration);
  Schema Bind(const Declaration& view);

  const Project& project_;
  const lake::Graph& outline_;
  /// A catalog with the objects of `bound_`, without rows.
  Sandbox typed_;
  std::set<lake::ObjectName> bound_;
  /// The views that may get more columns from files than they were bound with.
  std::set<lake::ObjectName> open_;
  std::map<lake::ObjectName, Shape> shapes_;
};

}  // namespace mlv::project::testing
