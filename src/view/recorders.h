#pragma once

#include <map>
#include <set>
#include <vector>

#include "view/stored_inputs.h"

// The catalogs in which a stored view is bound. Without stored inputs, they read files in place, as a plain view does.
namespace mlv::view {

/// A catalog that records every object that a query reads, also through plain views.
class SourceRecorder final : public plan::Catalog {
 public:
  explicit SourceRecorder(lake::Catalog& catalog, const StoredInputs* stored_inputs = nullptr)
      : catalog_(&catalog), stored_inputs_(stored_inputs) {}

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override;
  plan::PlanPtr ResolveFiles(const plan::FileRequest& request) override;

  const std::map<lake::ObjectName, lake::ObjectPtr>& read() const { return read_; }
  lake::Catalog& catalog() const { return *catalog_; }

 private:
  lake::Catalog* catalog_;
  const StoredInputs* stored_inputs_;
  std::map<lake::ObjectName, lake::ObjectPtr> read_;
};

/// A catalog that records only the names in the query itself, by presenting each plain view as a table.
class NameRecorder final : public plan::Catalog {
 public:
  explicit NameRecorder(lake::Catalog& catalog, const StoredInputs* stored_inputs = nullptr)
      : tables_(catalog, stored_inputs) {}

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override;
  plan::PlanPtr ResolveFiles(const plan::FileRequest& request) override { return tables_.ResolveFiles(request); }

  const std::set<lake::ObjectName>& named() const { return named_; }

 private:
  SourceRecorder tables_;
  std::set<lake::ObjectName> named_;
};

}  // namespace mlv::view
