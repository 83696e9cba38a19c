#include "model/event.hpp"

namespace slipway {

std::string to_text(StepState state) {
    static const Strings names{"waiting", "running", "done", "cached", "failed", "not-run", "blocked", "cancelled"};
    return names.at(static_cast<std::size_t>(state));
}

}  // namespace slipway
