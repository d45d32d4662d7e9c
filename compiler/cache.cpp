#include "compiler/cache.h"

#include "compiler/embedded.h"
#include "compiler/files.h"

#include <glib.h>

namespace tilewright {
namespace {

std::string digest(const std::string &bytes) {
    const std::unique_ptr<char, decltype(&g_free)> hex(
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, bytes.data(), std::ssize(bytes)), g_free);
    return hex.get();
}

std::filesystem::path folder() {
    const char *chosen = g_getenv("TILEWRIGHT_CACHE");
    return chosen != nullptr && *chosen != '\0'
               ? std::filesystem::path(chosen)
               : std::filesystem::path(g_get_user_cache_dir()) / "tilewright";
}

} // namespace

std::string cached(const std::string &key, const std::function<std::string()> &compile) {
    const std::string name = digest(std::string(embedded::compiler_identity()) + key);
    const std::filesystem::path path = folder() / name;
    // An entry is the digest of its name and its object, and then the object.
    if (g_file_test(path.c_str(), G_FILE_TEST_IS_REGULAR) != 0) {
        const std::string entry = read_file(path);
        std::string object = entry.substr(std::min(entry.size(), name.size()));
        if (entry.starts_with(digest(name + object))) {
            return object;
        }
    }
    std::string object = compile();
    const std::string entry = digest(name + object) + object;
    g_mkdir_with_parents(folder().c_str(), 0700);
    g_file_set_contents(path.c_str(), entry.data(), std::ssize(entry), nullptr);
    return object;
}

} // namespace tilewright
