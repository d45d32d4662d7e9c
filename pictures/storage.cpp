#include "pictures/storage.h"

#include "generators/error.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tilewright {
namespace {

/// The space is reserved now, since a full disk would later be a signal.
int nameless_file(std::int64_t bytes, const std::filesystem::path &folder) {
    std::string name = folder / ".tilewright-XXXXXX";
    const int file = mkostemp(name.data(), O_CLOEXEC);
    const int error = file < 0 || unlink(name.c_str()) != 0 ? errno : posix_fallocate(file, 0, bytes);
    if (error != 0) {
        if (file >= 0) {
            close(file);
        }
        throw Error(fmt::format("cannot keep {} MiB of working data in {}: {}", (bytes >> 20) + 1,
                                folder.string(), std::generic_category().message(error)));
    }
    return file;
}

} // namespace

Storage::Storage(std::int64_t bytes, const Allowance &allowance)
    : bytes_(bytes), is_file_(bytes > allowance.bytes / 2) {
    const int file = is_file_ ? nameless_file(bytes, allowance.folder) : -1;
    void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                        is_file_ ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, file, 0);
    if (is_file_) {
        close(file);
    }
    if (memory == MAP_FAILED) {
        throw std::bad_alloc();
    }
    madvise(memory, bytes, is_file_ ? MADV_NORMAL : MADV_HUGEPAGE);
    memory_.reset(static_cast<char *>(memory), [bytes](char *mapping) { munmap(mapping, bytes); });
}

void Storage::rest() const {
    if (is_file_) {
        madvise(data(), bytes_, MADV_DONTNEED);
    }
}

} // namespace tilewright
