cmake_minimum_required(VERSION 4.0)
project(LakeViews VERSION 0.1.0 LANGUAGES CXX)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/folders.cmake)

# The architecture: each folder under src/, and every folder that it includes directly. See docs/architecture.md.
mlv_folder(base USES fmt::fmt nlohmann_json::nlohmann_json PRIVATELY ICU::i18n ICU::uc)
mlv_folder(storage USES base PRIVATELY xxHash::xxhash ${CMAKE_DL_LIBS})
mlv_folder(duck USES base PRIVATELY DuckDB::duckdb Thrift::thrift)
mlv_folder(sql USES base)
mlv_folder(plan USES base sql)
mlv_folder(incremental USES base plan)
mlv_folder(delta USES base storage duck PRIVATELY simdjson::simdjson roaring::roaring xxHash::xxhash)
mlv_folder(kernels USES base duck plan PRIVATELY ICU::i18n ICU::uc OpenSSL::Crypto pugixml::pugixml xxHash::xxhash)
mlv_folder(engine USES base storage duck plan delta kernels
           PRIVATELY ICU::i18n ICU::uc Snappy::snappy Thrift::thrift xxHash::xxhash)
mlv_add_thrift(mlv_engine src/engine/files/parquet.thrift)
mlv_folder(formats USES base storage duck sql plan engine
           PRIVATELY ICU::uc pugixml::pugixml simdjson::simdjson Compression::headers ${CMAKE_DL_LIBS})
mlv_folder(lake USES base storage duck sql plan delta engine formats PRIVATELY xxHash::xxhash)
mlv_folder(write USES base storage sql plan delta engine lake)
mlv_folder(state USES base storage plan incremental delta engine lake write)
mlv_folder(view USES base sql plan incremental delta engine lake write state)
mlv_folder(runs USES base sql plan delta engine lake write)
mlv_folder(ingest USES base storage sql plan incremental delta engine formats lake write state PRIVATELY xxHash::xxhash)
mlv_folder(source USES base sql plan incremental delta engine formats lake write state view ingest)
mlv_folder(refresh USES base duck plan incremental delta kernels engine lake write state view runs source)
mlv_folder(pipeline USES base delta lake write state view runs ingest refresh)
mlv_folder(report USES base delta lake runs refresh)
mlv_folder(lineage USES base sql plan lake view)
mlv_folder(diff USES base sql plan incremental delta engine lake view runs lineage)
mlv_folder(trace USES base sql plan incremental delta engine lake view runs ingest refresh)
mlv_folder(erase USES base storage plan incremental delta engine lake write state view runs ingest refresh pipeline trace)
mlv_folder(notify USES base storage delta lake view refresh lineage PRIVATELY ${CMAKE_DL_LIBS})
mlv_folder(schedule USES base storage delta lake write view runs ingest refresh pipeline notify)
mlv_folder(statements USES base duck sql plan delta engine lake write state view runs ingest source refresh pipeline trace notify
           schedule)
mlv_folder(project USES base storage duck sql plan delta engine lake write state view runs ingest refresh pipeline
           notify schedule statements
           PRIVATELY tomlplusplus::tomlplusplus)
mlv_folder(exchange USES base storage sql plan lake schedule statements project
           PRIVATELY ICU::uc tomlplusplus::tomlplusplus yaml-cpp::yaml-cpp)
mlv_folder(server USES base storage sql delta lake view runs ingest refresh pipeline report lineage schedule
           statements project
           PRIVATELY OpenSSL::SSL Thrift::thrift)
mlv_folder(cli USES base storage duck sql plan engine formats lake write runs ingest refresh pipeline report lineage diff trace erase notify
           schedule statements project exchange server
           PRIVATELY CLI11::CLI11 LibEdit::edit ICU::uc)

include(cmake/fingerprint.cmake)
include(cmake/cloud.cmake)
include(cmake/console.cmake)
include(cmake/server.cmake)
include(cmake/gateway.cmake)

# The program runs the package's modules from here, as it does in a bundle.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/python SYMBOLIC)

add_executable(mlv src/main.cpp)
# Planning allocates so much that this allocator saves a sixth of a small refresh. A sanitizer brings its own.
if(NOT MLV_SANITIZERS)
  target_link_libraries(mlv PRIVATE -Wl,--push-state,--no-as-needed ${JEMALLOC_LIBRARY} -Wl,--pop-state)
endif()
target_link_libraries(mlv PRIVATE mlv_cli)

add_subdirectory(tests EXCLUDE_FROM_ALL)
