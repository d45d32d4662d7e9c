// Loads one of our own ELF objects into this process, so that running a pipeline needs no linker.
#pragma once

#include <map>
#include <memory>
#include <string>

namespace tilewright {

class LoadedObject {
public:
    /// `object` must be whole, and come from compile_objects.
    explicit LoadedObject(const std::string &object);

    [[nodiscard]] void *symbol(const std::string &name) const { return symbols_.at(name); }

private:
    std::shared_ptr<char> memory_;
    std::map<std::string, void *> symbols_;
};

} // namespace tilewright
