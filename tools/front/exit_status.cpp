#include "tools/front/exit_status.h"

#include "generators/error.h"

#include <iostream>

namespace tilewright {

int exit_status_of(const std::function<int()> &job) {
    const auto report = [](const char *message, int status) {
        std::cerr << "tilewright: " << message << '\n';
        return status;
    };
    try {
        return job();
    } catch (const UsageError &error) {
        return report(error.what(), 2);
    } catch (const std::bad_alloc &) {
        return report("out of memory", 1);
    } catch (const std::exception &error) {
        return report(error.what(), 1);
    }
}

} // namespace tilewright
