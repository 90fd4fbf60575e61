find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS i18n uc)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto SSL)
find_package(pugixml REQUIRED)
find_package(roaring REQUIRED)
find_package(simdjson REQUIRED)
find_package(Snappy REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(JEMALLOC_LIBRARY jemalloc REQUIRED)

# For libraries that ship no CMake package.
function(mlv_import target library header)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  find_path(${library}_INCLUDE_DIR ${header} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION ${${library}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
endfunction()

mlv_import(DuckDB::duckdb duckdb duckdb.h)
mlv_import(LibEdit::edit edit histedit.h)
mlv_import(Thrift::thrift thrift thrift/Thrift.h)
mlv_import(xxHash::xxhash xxhash xxhash.h)

# Only the headers: src/ingest loads these libraries on first use, so that they cost nothing at start-up.
add_library(Compression::headers INTERFACE IMPORTED)
foreach(header bzlib lzma zip zlib zstd)
  find_path(${header}_INCLUDE_DIR ${header}.h REQUIRED)
  target_include_directories(Compression::headers INTERFACE ${${header}_INCLUDE_DIR})
endforeach()

# Compiles the structs of a Thrift file, with the code that reads and writes them, into a target.
find_program(THRIFT_COMPILER thrift REQUIRED)
function(mlv_add_thrift target file)
  cmake_path(GET file STEM name)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  add_custom_command(OUTPUT ${generated}/${name}_types.cpp ${generated}/${name}_types.h
                     COMMAND ${THRIFT_COMPILER} -out ${generated} --gen cpp:no_default_operators,moveable_types
                             ${PROJECT_SOURCE_DIR}/${file}
                     DEPENDS ${file})
  target_sources(${target} PRIVATE ${generated}/${name}_types.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
  set_source_files_properties(${generated}/${name}_types.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -w)
endfunction()
