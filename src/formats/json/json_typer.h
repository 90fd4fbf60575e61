#pragma once

#include <string>

#include "formats/json/json_feed.h"
#include "formats/json/shape.h"
#include "formats/values/column_typer.h"

namespace mlv::formats {

/// Gives types to the values of JSON records, at any depth.
class JsonTyper {
 public:
  explicit JsonTyper(Inspection& inspection) : inspection_(inspection), typer_(inspection) {}

  /// Collects what a column proves about the order of dates. Call it for every column before any type is chosen.
  void Learn(const std::string& name, const Shape& shape);
  /// Chooses a column's type, and how to convert its values. `column` has no parts, and has the type of NULL unless it
  /// is known or declared.
  JsonTarget AssignType(const TypedColumn& column, const Shape& shape);

  /// Whether some value may not fit its type.
  bool needs_check() const { return needs_check_; }
  std::string conventions() const { return typer_.conventions(); }

 private:
  JsonTarget AssignStructType(const TypedColumn& column, const Shape& shape);
  JsonTarget AssignCollectionType(const TypedColumn& column, const Shape& shape);
  JsonTarget AssignScalarType(TypedColumn column, const Shape& shape);
  TypeId KindOfNewColumn(const std::string& name, const Shape& shape);

  Inspection& inspection_;
  ColumnTyper typer_;
  bool needs_check_ = false;
};

}  // namespace mlv::formats
