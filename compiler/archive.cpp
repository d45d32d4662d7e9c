#include "compiler/archive.h"

#include "compiler/embedded.h"
#include "compiler/files.h"
#include "generators/error.h"

#include <Halide.h>
#include <ar.h>
#include <fmt/format.h>
#include <glib.h>

namespace tilewright {

namespace fs = std::filesystem;

namespace {

std::vector<std::string_view> objects_in(std::string_view library) {
    std::vector<std::string_view> objects;
    for (std::size_t at = SARMAG; at < library.size();) {
        const std::size_t size =
            std::stoul(std::string(library.substr(at + offsetof(ar_hdr, ar_size), sizeof ar_hdr{}.ar_size)));
        const std::string_view member = library.substr(at + sizeof(ar_hdr), size);
        if (member.starts_with("\177ELF")) {
            objects.push_back(member);
        }
        at += sizeof(ar_hdr) + size + (size % 2);
    }
    return objects;
}

} // namespace

std::string archive(const std::string &name, const std::vector<std::string> &objects, bool with_spu) {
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
    std::vector parts{embedded::runtime_archive()};
    if (with_spu) {
        parts.insert(parts.end(), {embedded::spu_host_archive(), embedded::spu_simulator_archive()});
    }
    for (const std::string_view part : parts) {
        for (const std::string_view object : objects_in(part)) {
            add(fmt::format("tilewright_runtime_{}.o", members.size()), object);
        }
    }
    files.commit();
    const fs::path library = fs::path(folder.get()) / "library.a";
    Halide::create_static_library(members, Halide::get_host_target(), library);
    return read_file(library);
}

} // namespace tilewright
