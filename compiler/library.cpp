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

/// Each distinct program as STEM.spu.elf and STEM.spu.s, with a number after the stem if there are several.
void add_spu_programs(StagedFiles &files, const fs::path &stem, const std::vector<spu::Program> &programs) {
    std::vector<std::pair<std::vector<std::uint8_t>, std::string>> distinct;
    for (const spu::Program &program : programs) {
        std::pair forms{spu::to_elf(program), spu::to_listing(program)};
        if (std::ranges::count(distinct, forms) == 0) {
            distinct.push_back(std::move(forms));
        }
    }
    for (int number = 1; const auto &[elf, listing] : distinct) {
        const std::string start =
            distinct.size() == 1 ? stem.string() : fmt::format("{}.{}", stem.string(), number++);
        files.add(start + ".spu.elf", std::string(elf.begin(), elf.end()));
        files.add(start + ".spu.s", listing);
    }
}

} // namespace

void write_library(const Program &program, const std::string &source, const fs::path &folder) {
    const std::string &name = program.name;
    check_library_name(name);
    const bool with_spu = std::ranges::count(program.targets, TW_SPU) != 0;
    std::vector<spu::Program> spu_programs;
    const std::string library = archive(name, compile_objects(program, &spu_programs), with_spu);
    fs::create_directories(folder);
    StagedFiles files;
    files.add(folder / fmt::format("lib{}.a", name), library);
    files.add(folder / (name + ".h"), c_header(name, program.variants, source, with_spu));
    add_spu_programs(files, folder / name, spu_programs);
    files.add(folder / (name + "Config.cmake"), fmt::format(cmake_package, name));
    files.add(folder / (name + ".pc"), fmt::format(pkg_config, name, TILEWRIGHT_VERSION));
    files.commit();
}

} // namespace tilewright
