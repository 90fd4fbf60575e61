#include "project/init.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>

#include "base/error_code.h"
#include "base/text.h"
#include "project/config.h"
#include "storage/place.h"

namespace mlv::project {
namespace {

struct StarterFile {
  std::string_view path;
  std::string_view text;
};

constexpr std::string_view kStarterConfig = R"(
# `--target dev`, or MLV_TARGET=dev, chooses another.
default_target = "prod"

[targets.prod]
lake = "lakes/prod"

# Builds only the views that differ from prod's, and reads everything else from there.
[targets.dev]
lake = "lakes/dev"
reads_from = "prod"

# ${name} in SQL takes one of these, or else an environment value. A target may have its own.
[variables]
first_day = "2024-01-01"

[areas]
sales = ["+gold.daily_sales"]

# `mlv serve` keeps these.
[schedules.nightly]
when = "DAILY AT '03:00'"
select = ["area:sales"]
atomic = true
)";

constexpr std::array kStarterFiles{
    StarterFile{"views/bronze/orders.sql",
                R"(-- `mlv apply` creates this table if it is missing, and otherwise leaves it alone.
CREATE TABLE bronze.orders (
  id BIGINT,
  customer STRING,
  ordered_on DATE,
  amount DECIMAL(10, 2)
);
)"},
    StarterFile{"views/silver/orders.sql", R"(CREATE MATERIALIZED LAKE VIEW silver.orders (
  amount COMMENT 'In euros, with tax.',
  CONSTRAINT has_amount CHECK (amount > 0) ON MISMATCH DROP,
  CONSTRAINT one_row_each UNIQUE (id) ON MISMATCH FAIL
)
COMMENT 'The orders that count as sales.'
TBLPROPERTIES ('mlv.owner' = 'sales team', 'mlv.tags' = 'orders')
AS
SELECT id, initcap(trim(customer)) AS customer, ordered_on, amount
FROM bronze.orders
WHERE ordered_on >= DATE '${first_day}';
)"},
    StarterFile{"views/gold/daily_sales.sql", R"(CREATE MATERIALIZED LAKE VIEW gold.daily_sales
COMMENT 'One row for each day with sales.'
AS
SELECT ordered_on AS day, count(*) AS orders, sum(amount) AS total
FROM silver.orders
GROUP BY ordered_on;
)"},
    StarterFile{"tests/orders.sql", R"(-- Unit tests bring their own rows, and need no lake.
TEST 'an order without an amount is dropped' OF silver.orders
GIVEN bronze.orders (id, customer, ordered_on, amount) VALUES
  (1, ' corner shop', DATE '2024-03-01', 10.00),
  (2, 'bakery', DATE '2024-03-01', NULL)
EXPECT ROWS (id, customer) VALUES (1, 'Corner Shop')
EXPECT REJECTS (id) VALUES (2);

TEST 'orders add up by day' OF gold.daily_sales
GIVEN silver.orders (id, ordered_on, amount) VALUES
  (1, DATE '2024-03-01', 10.00),
  (2, DATE '2024-03-01', 2.50)
EXPECT ROWS (day, orders, total) VALUES (DATE '2024-03-01', 2, 12.50);

-- A data test is a query on the lake that must return nothing.
TEST 'no day lies in the future' AS
SELECT * FROM gold.daily_sales WHERE day > current_date();
)"},
    StarterFile{"data/orders.csv", R"(id,customer,ordered_on,amount
1,corner shop,2024-03-01,120.00
2,bakery,2024-03-01,35.50
3,bakery,2024-03-02,
4,florist,2024-03-02,80.25
5,corner shop,2023-12-30,64.00
)"}};

// The name has only letters, digits and underscores, so it needs no escaping in TOML.
std::string NameOfNewProject(const storage::Place& folder) {
  std::string name = ToLower(folder.name());
  std::ranges::replace_if(name, [](unsigned char character) { return std::isalnum(character) == 0; }, '_');
  return name.empty() ? "default" : name;
}

void IgnoreLakes(const storage::Place& file) {
  constexpr std::string_view kRule = "/lakes/";
  std::string text = file.Read().value_or("");
  const auto is_rule = [&](std::string_view line) { return Trim(line) == kRule; };
  if (std::ranges::any_of(Split(text, '\n'), is_rule)) return;
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  file.Replace(fmt::format("{}{}\n", text, kRule));
}

}  // namespace

std::vector<std::string> StartProject(const std::filesystem::path& folder) {
  const storage::Place place = storage::Place::Parse(folder.string());
  std::vector<std::string> paths{kConfigFile};
  for (const StarterFile& file : kStarterFiles) paths.emplace_back(file.path);
  for (const std::string& path : paths) {
    if (!place.Child(path).Exists()) continue;
    throw Error({.code = ErrorCode::kInvalidProject,
                 .message = (folder / path).lexically_normal().string() + " already exists",
                 .hint = "Nothing was written. Name another folder: `mlv init DIR`."});
  }
  for (const StarterFile& file : kStarterFiles) place.Child(file.path).Replace(file.text);
  IgnoreLakes(place.Child(".gitignore"));
  place.Child(kConfigFile)
      .Replace(fmt::format("# Marks the views of this project in a lake, so keep it.\nname = \"{}\"{}",
                           NameOfNewProject(place), kStarterConfig));
  paths.emplace_back(".gitignore");
  return paths;
}

}  // namespace mlv::project
