// Picture files a band of rows at a time, so that none has to fit in memory.
#pragma once

#include "runtime/abi.h"

#include <algorithm>
#include <filesystem>
#include <memory>

namespace tilewright {

/// What a job on picture files may use.
struct Allowance {
    static constexpr std::int64_t default_bytes = 256 << 20;
    static constexpr std::int64_t least_bytes = 4 << 10;

    std::int64_t bytes = default_bytes; ///< For the pixels that it holds at once.
    int threads = 1;
    std::filesystem::path folder = "."; ///< Where it keeps what does not fit.
};

inline std::int64_t row_bytes(const tw_view &view) {
    return std::int64_t{view.width} * view.channels * tw_type_size(view.type);
}
inline std::int64_t packed_bytes(const tw_view &view) {
    return row_bytes(view) * view.height;
}

class PictureReader {
public:
    virtual ~PictureReader() = default;

    /// Fills `memory` with packed rows, from `first` up to `last`. Going down the picture is quickest.
    virtual void read(int first, int last, char *memory) = 0;

    tw_view shape{};
    int block_rows = 1; ///< A read that starts or ends between multiples of this decodes more than it gives.
};

/// Over a whole, packed view, whose memory must outlive it. It may serve several threads.
class MemoryReader : public PictureReader {
public:
    explicit MemoryReader(const tw_view &view) : rows_(static_cast<const char *>(view.data)) {
        shape = tw_image(nullptr, view.type, view.width, view.height, view.channels);
    }

    void read(int first, int last, char *memory) override {
        std::copy(rows_ + (first * row_bytes(shape)), rows_ + (last * row_bytes(shape)), memory);
    }

private:
    const char *rows_;
};

class PictureWriter {
public:
    virtual ~PictureWriter() = default;

    /// The next packed rows, from `first` up to `last`. With the picture's last, the file is complete.
    virtual void write(int first, int last, const char *memory) = 0;
};

/// How streaming reaches files, which keeps the decoders' libraries out of what does not use them.
struct PictureFiles {
    std::unique_ptr<PictureReader> (*open)(const std::filesystem::path &path, const Allowance &allowance);
    std::unique_ptr<PictureWriter> (*create)(const tw_view &shape, const std::filesystem::path &path,
                                             const std::filesystem::path &file);
};

} // namespace tilewright
