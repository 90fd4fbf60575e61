#include <algorithm>

#include "state/ingested_files.h"
#include "state/ingested_rows.h"
#include "statements/execute.h"

namespace mlv::statements {

void Execute(Context& context, const ast::ShowFiles& statement) {
  const lake::ObjectPtr view = At(statement.name.position, [&] {
    return context.catalog().GetReadableView(context.NameInAnyLake(statement.name));
  });
  const lake::Record record = lake::ReadRecord(*view->RequireSnapshot()).value_or(lake::Record());
  std::vector<Row> rows;
  for (const auto& [slot, ingested] : record.ingested) {
    const state::Manifest manifest =
        state::ReadManifest(state::FolderOfIngested(view->place, slot), ingested).value_or(state::Manifest());
    for (const state::IngestedFile& file : manifest.files)
      rows.push_back({Value(file.path), Value(file.is_gone ? "gone" : "taken"), Value(file.bytes.size), Value()});
    for (const state::BadFile& file : manifest.set_aside)
      rows.push_back({Value(file.path), Value("set aside"), Value(file.bytes.size), Value(file.fault)});
  }
  std::ranges::stable_sort(rows, {}, [](const Row& row) { return row[0].text(); });
  Schema columns = TextColumns({"path", "status", "size", "fault"});
  columns[2].type = TypeId::kLong;
  context.Show(columns, rows);
}

}  // namespace mlv::statements
