#include "cache/cache.hpp"

#include "harness/harness.hpp"
#include "model/records/record_changes.hpp"

namespace slipway::test {
namespace {

StepResult store_text(const Cache& cache, const std::string& key, const std::string& text) {
    write_file(cache.work_folder(key) / "out/file", text);
    return cache.store(key, cache.work_folder(key), {});
}

const std::string first_key = sha256_of("first");
const std::string second_key = sha256_of("second");

}  // namespace

TEST_CASE("a result is named by what was made, not by its key") {
    const TempDir dir;
    const Cache cache{dir.path()};
    const StepResult first = store_text(cache, first_key, "same");
    CHECK(store_text(cache, second_key, "same").folder == first.folder);
    CHECK(store_text(cache, first_key, "other").digest != first.digest);
    CHECK(read_file(cache.find(second_key).value().folder / "out/file") == "same");
}

TEST_CASE("an output stays while any run has it pinned, and goes with its entry after that") {
    const TempDir dir;
    fs::path folder;
    {
        const Cache reader{dir.path()};
        folder = store_text(reader, first_key, "old").folder;
        const Cache refresher{dir.path()};
        refresher.forget(first_key);
        CHECK_FALSE(refresher.find(first_key));
        CHECK(read_file(folder / "out/file") == "old");
        store_text(refresher, first_key, "old");
    }
    Cache{dir.path()}.forget(first_key);
    CHECK_FALSE(fs::exists(folder));
}

TEST_CASE("an output that was only touched is still used, and one that changed is not") {
    const TempDir dir;
    const Cache cache{dir.path()};
    const fs::path folder = store_text(cache, first_key, "right").folder;
    shell(folder, "touch -d '2 days ago' out/file");
    CHECK(cache.find(first_key));
    shell(folder, "cp -p out/file ../times; sleep 0.02; printf wrong >out/file; touch -r ../times out/file");
    CHECK_FALSE(cache.find(first_key));
    store_text(cache, first_key, "right");
    CHECK(read_file(folder / "out/file") == "right");
}

TEST_CASE("a step's revision is part of its key, but the gate ignores it") {
    const StepRecord old{.inputs = {.kind = StepKind::build, .revision = 1}};
    const StepRecord now{.inputs = {.kind = StepKind::build, .revision = 2}};
    CHECK(old.inputs.key() != now.inputs.key());
    CHECK(changes_of_key(old, now) == Strings{"build: this version of Slipway does it differently"});
    CHECK(changes_of_project(old, now).empty());
}

TEST_CASE("a value has one key, whether a record shows it or only its digest") {
    const StepInputs shown{.settings = {{"a", recorded_value("text")}}};
    const StepInputs hidden{.settings = {{"a", recorded_value("text", {"ex"})}}};
    CHECK(shown.settings.at("a") == "text");
    CHECK_THAT(hidden.settings.at("a"), !Contains("text"));
    CHECK(shown.key() == hidden.key());
    CHECK(StepInputs{.settings = {{"a", recorded_value(hidden.settings.at("a"))}}}.key() != shown.key());
}

}  // namespace slipway::test
