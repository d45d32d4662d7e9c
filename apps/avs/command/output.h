#pragma once

#include "compiler/files.h"

#include <sys/uio.h>
#include <tilewright/avs.h>

namespace tilewright::avs {

/// Raw planes or Y4M, to a file, a pipe, or standard output for "-". A file appears only at `commit`.
class Output {
public:
    Output(const std::filesystem::path &path, bool is_y4m);
    Output(const Output &) = delete;
    Output &operator=(const Output &) = delete;
    ~Output();

    /// Y4M has one size for all of its pictures.
    [[nodiscard]] bool takes(const tw_avs_picture &picture) const;
    void write(const tw_avs_picture &picture);
    void commit();

private:
    [[noreturn]] void fail() const;

    std::string name_;
    bool is_y4m_;
    StagedFiles files_;
    int descriptor_ = -1;
    int width_ = 0, height_ = 0;
    std::vector<iovec> pieces_;
};

} // namespace tilewright::avs
