#include "apps/avs/job.h"

namespace tilewright::avs {
namespace {

int fields_between(const PictureHeader &earlier, const PictureHeader &later) {
    return 2 * ((later.distance - earlier.distance) & 255);
}

std::shared_ptr<Frame> frame_of(const CodedPicture &picture, const References &references) {
    auto frame = std::make_shared<Frame>();
    const PictureHeader &own = frame->header = picture.header;
    frame->sequence = picture.sequence;
    frame->offset = picture.offset;
    if (own.type != 'I') {
        const PictureHeader &second = references[1]->header;
        frame->distances = {fields_between(references[0]->header, own),
                            own.type == 'P' ? fields_between(second, own) : fields_between(own, second)};
    }
    return frame;
}

} // namespace

Store::Store(const tw_context &given, tw_memory memory, const Atlas &layout)
    : context{.threads = 1, .target = given.target, .device = given.device, .stream = given.stream},
      copies_to_host(given.target == TW_CUDA && memory == TW_HOST), atlas(layout) {}

Job::Job(CodedPicture picture, References references, std::shared_ptr<Store> store)
    : picture_(std::move(picture)), references_(std::move(references)), store_(std::move(store)),
      frame_(frame_of(picture_, references_)),
      parser_(picture_,
              Vectors(picture_.header.type == 'B', frame_->distances,
                      references_[1] ? references_[1]->distances : Distances{}),
              references_[0] != nullptr) {}

bool Job::is_ready() const {
    if (is_parsed_) {
        const auto has = [&](int i) {
            return band_->needs()[i] == 0 || band_->needs()[i] <= references_[i]->final_rows;
        };
        return has(0) && has(1);
    }
    const int end = frame_->parsed_rows + Band::height(store_->context, store_->atlas);
    return picture_.header.type != 'B' || references_[1]->parsed_rows >= std::min(end, store_->atlas.rows());
}

void Job::step() {
    if (is_parsed_) {
        reconstruct();
    } else {
        parse();
    }
    is_parsed_ = !is_parsed_;
}

void Job::parse() {
    const Atlas &atlas = store_->atlas;
    const char type = picture_.header.type;
    if (!band_) {
        band_ = store_->band();
        band_->begin_picture(picture_.header);
        frame_->motions = type == 'P' ? store_->motions() : nullptr;
    }
    const std::vector<Motions> *colocated = type == 'B' ? references_[1]->motions.get() : nullptr;
    const int end = std::min(frame_->parsed_rows + Band::height(store_->context, atlas), atlas.rows());
    for (int y = frame_->parsed_rows; y < end; ++y) {
        const int first = y * atlas.columns();
        const Row row =
            parser_.next_row(band_->levels(), colocated != nullptr ? &(*colocated)[first] : nullptr);
        band_->add(row);
        if (type == 'P') {
            std::ranges::transform(row.macroblocks, frame_->motions->begin() + first,
                                   [](const Macroblock &macroblock) { return macroblock.motion[forward]; });
        }
    }
    frame_->parsed_rows = end;
}

void Job::reconstruct() {
    if (!frame_->samples) {
        frame_->shown = frame_->samples = store_->samples();
    }
    // The generators want a view of a reference that no block uses, too.
    const auto view = [&](int i) {
        return (band_->needs()[i] != 0 ? *references_[i] : *frame_).samples->view();
    };
    const int final_rows = band_->reconstruct({view(0), view(1)}, frame_->samples->view());
    if (final_rows == INT_MAX) {
        frame_->losses = parser_.losses();
        if (store_->copies_to_host) {
            frame_->shown = store_->host_samples();
            apps::copy(store_->context, frame_->samples->view(), frame_->shown->view());
        }
    }
    frame_->final_rows = final_rows;
}

} // namespace tilewright::avs
