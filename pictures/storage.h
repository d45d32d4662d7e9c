#pragma once

#include "pictures/rows.h"

namespace tilewright {

/// Uninitialised memory. If it would take more than half of the allowance, it is a mapped file with no name,
/// which the system pages in and out.
class Storage {
public:
    Storage() = default;
    Storage(std::int64_t bytes, const Allowance &allowance);

    [[nodiscard]] char *data() const { return memory_.get(); }
    [[nodiscard]] std::int64_t size() const { return bytes_; }

    /// Lets go of a file's pages that have been touched. Their contents stay.
    void rest() const;

private:
    std::shared_ptr<char> memory_;
    std::int64_t bytes_ = 0;
    bool is_file_ = false;
};

} // namespace tilewright
