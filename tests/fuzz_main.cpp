// libFuzzer's way into one of the parsers: see scripts/fuzz.
#include <fmt/format.h>

#include "fuzz/parsers.hpp"
#include "support/files.hpp"

namespace {
const slipway::test::FuzzedParser* chosen = nullptr;
}

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    using namespace slipway;
    const std::string name = environment_variable("FUZZ_PARSER");
    if (!test::fuzzed_parsers().contains(name)) {
        fmt::print("{}\n", join(keys_of(test::fuzzed_parsers()), " "));
        std::exit(name.empty() ? 0 : 2);
    }
    chosen = &test::fuzzed_parsers().at(name);
    for (std::size_t i = 0; i < chosen->seeds.size(); ++i)
        write_file(fs::path{name} / fmt::format("seed-{}", i), chosen->seeds[i]);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    slipway::test::try_parser(*chosen, {data, size});
    return 0;
}
