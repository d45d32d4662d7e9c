#include "compiler/library.h"

#include "compiler/embedded.h"
#include "compiler/files.h"
#include "compiler/header.h"
#include "generators/error.h"

#include <fmt/format.h>
#include <glib.h>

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

/// Every library carries the runtime. A linker takes it from the first and then needs no other, which is how
/// they come to share one thread pool.
std::string archive(const std::string &name, const std::vector<std::string> &objects) {
    const std::unique_ptr<char, void (*)(char *)> folder(g_dir_make_tmp("tilewright-XXXXXX", nullptr),
                                                         [](char *path) {
                                                             std::error_code ignored;
                                                             fs::remove_all(path, ignored);
                                                             g_free(path);
                                                         });
    if (folder == nullptr) {
        throw Error(fmt::format("cannot make a folder in {}; set TMPDIR to another", g_get_tmp_dir()));
    }
    StagedFiles files;
    std::vector<std::string> members;
    const auto add = [&](const std::string &member, std::string_view contents) {
        files.add(members.emplace_back(fs::path(folder.get()) / member), contents);
    };
    for (const std::string &object : objects) {
        add(fmt::format("{}_{}.o", name, members.size()), object);
    }
    add("tilewright_runtime.o", embedded::runtime_object());
    files.commit();
    const fs::path library = fs::path(folder.get()) / "library.a";
    Halide::create_static_library(members, Halide::get_host_target(), library);
    return read_file(library);
}

} // namespace

void write_library(const std::string &name, const std::vector<Algorithm> &variants, const std::string &source,
                   const fs::path &folder) {
    check_library_name(name);
    const std::string library = archive(name, compile_objects({.name = name,
                                                               .variants = variants,
                                                               .targets = {TW_BASELINE, TW_AVX2, TW_AVX512},
                                                               .schedule = {}}));
    fs::create_directories(folder);
    StagedFiles files;
    files.add(folder / fmt::format("lib{}.a", name), library);
    files.add(folder / (name + ".h"), c_header(name, variants.back(), source));
    files.add(folder / (name + "Config.cmake"), fmt::format(cmake_package, name));
    files.add(folder / (name + ".pc"), fmt::format(pkg_config, name, TILEWRIGHT_VERSION));
    files.commit();
}

} // namespace tilewright
