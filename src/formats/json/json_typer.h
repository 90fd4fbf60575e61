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

  /// Call it for every column before the first Settle.
  void Learn(const std::string& name, const Shape& shape);
  /// `column` has no parts. Its type is that of NULL unless it is known or declared.
  JsonTarget Settle(const TypedColumn& column, const Shape& shape);

  /// Whether some value may not fit its type.
  bool needs_check() const { return needs_check_; }
  std::string conventions() const { return typer_.conventions(); }

 private:
  JsonTarget SettleStruct(const TypedColumn& column, const Shape& shape);
  JsonTarget SettleCollection(const TypedColumn& column, const Shape& shape);
  JsonTarget SettleScalar(TypedColumn column, const Shape& shape);
  TypeId KindOfNewColumn(const std::string& name, const Shape& shape);

  Inspection& inspection_;
  ColumnTyper typer_;
  bool needs_check_ = false;
};

}  // namespace mlv::formats
