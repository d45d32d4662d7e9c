#include "compiler/library.h"

#include "compiler/archive.h"
#include "compiler/files.h"
#include "compiler/header.h"

#include <fmt/format.h>

namespace tilewright {
namespace {

namespace fs = std::filesystem;

constexpr const char *cmake_package =
    R"(# find_package({0}) with {0}_DIR set to this folder gives the target {0}::{0}.
if(NOT TARGET {0}::{0})
    add_library({0}::{0} STATIC IMPORTED)
    set_target_properties({0}::{0} PROPERTIES
        IMPORTED_LOCATION "${{CMAKE_CURRENT_LIST_DIR}}/lib{0}.a"
        INTERFACE_INCLUDE_DIRECTORIES "${{CMAKE_CURRENT_LIST_DIR}}"
        INTERFACE_LINK_LIBRARIES "pthread;m;dl")
endif()
)";

constexpr const char *pkg_config = R"(Name: {0}
Description: An image pipeline compiled by Tilewright
Version: {1}
Cflags: -I${{pcfiledir}}
Libs: ${{pcfiledir}}/lib{0}.a -lpthread -lm -ldl
)";

} // namespace

void write_library(const Program &program, const std::string &source, const fs::path &folder) {
    const std::string &name = program.name;
    check_library_name(name);
    const std::string library = archive(name, compile_objects(program));
    fs::create_directories(folder);
    StagedFiles files;
    files.add(folder / fmt::format("lib{}.a", name), library);
    files.add(folder / (name + ".h"), c_header(name, program.variants, source));
    files.add(folder / (name + "Config.cmake"), fmt::format(cmake_package, name));
    files.add(folder / (name + ".pc"), fmt::format(pkg_config, name, TILEWRIGHT_VERSION));
    files.commit();
}

} // namespace tilewright
