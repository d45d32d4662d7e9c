// The decoding of one picture, in steps that never wait.
#pragma once

#include "apps/avs/pixels/band.h"
#include "apps/avs/syntax/parser.h"

#include <atomic>
#include <climits>
#include <mutex>

namespace tilewright::avs {

/// What pictures of one size share, and use again.
class Store : public std::enable_shared_from_this<Store> {
public:
    /// Pictures that are made on a device are copied to the host if `memory` says so.
    Store(const tw_context &given, tw_memory memory, const Atlas &layout);

    /// Each comes back when its last owner is done.
    std::shared_ptr<apps::Array> samples() {
        return lend(samples_, [&] { return atlas.allocate(context, TW_U8); });
    }
    std::shared_ptr<apps::Array> host_samples() {
        return lend(host_samples_, [&] { return atlas.allocate({}, TW_U8); });
    }
    std::shared_ptr<Band> band() {
        return lend(bands_, [&] { return Band(context, atlas); });
    }
    std::shared_ptr<std::vector<Motions>> motions() {
        return lend(motions_, [&] { return std::vector<Motions>(atlas.columns() * atlas.rows()); });
    }

    const tw_context context;
    const bool copies_to_host;
    const Atlas atlas;

private:
    template <typename T>
    using Shelf = std::vector<std::unique_ptr<T>>;

    template <typename T, typename Make>
    std::shared_ptr<T> lend(Shelf<T> &shelf, const Make &make) {
        std::unique_ptr<T> item;
        if (const std::scoped_lock guard(lock_); !shelf.empty()) {
            item = std::move(shelf.back());
            shelf.pop_back();
        }
        return {item ? item.release() : new T(make()), [store = shared_from_this(), &shelf](T *done) {
                    const std::scoped_lock guard(store->lock_);
                    shelf.emplace_back(done);
                }};
    }

    std::mutex lock_;
    Shelf<apps::Array> samples_, host_samples_;
    Shelf<Band> bands_;
    Shelf<std::vector<Motions>> motions_;
};

/// A picture as later ones, and the caller, see it. Each pointer is set before the count that follows it
/// rises.
struct Frame {
    Sequence sequence;
    PictureHeader header;
    std::int64_t offset = 0;
    Distances distances{};

    std::shared_ptr<std::vector<Motions>> motions; ///< Of a P picture.
    std::atomic<int> parsed_rows{0};               ///< Of macroblocks.

    std::shared_ptr<apps::Array> samples, shown;
    std::vector<Loss> losses;
    std::atomic<int> final_rows{0}; ///< Of luma, and INT_MAX once it is done.

    [[nodiscard]] bool is_done() const { return final_rows == INT_MAX; }
};

/// For a P picture the newer and the older one, and for a B picture the forward and the backward one. An I
/// picture may have the first, for concealment.
using References = std::array<std::shared_ptr<const Frame>, 2>;

class Job {
public:
    Job(CodedPicture picture, References references, std::shared_ptr<Store> store);
    Job(const Job &) = delete;
    Job &operator=(const Job &) = delete;

    [[nodiscard]] const std::shared_ptr<Frame> &frame() const { return frame_; }

    /// Whether the references have come far enough for the next step.
    [[nodiscard]] bool is_ready() const;
    /// Whether the next step is a band's pixel work rather than its parsing.
    [[nodiscard]] bool is_parsed() const { return is_parsed_; }
    void step();

private:
    void parse();
    void reconstruct();

    CodedPicture picture_;
    References references_;
    std::shared_ptr<Store> store_;
    std::shared_ptr<Frame> frame_;
    Parser parser_;
    std::shared_ptr<Band> band_;
    bool is_parsed_ = false;
};

} // namespace tilewright::avs
