#include "output/first_format.hpp"

#include "plan/step_settings.hpp"
#include "support/web/url.hpp"

namespace slipway {
namespace {

// How many fields each struct had then. The later ones come after those.
template <class T>
constexpr std::size_t first_field_count = std::tuple_size_v<decltype(T{}.fields())>;
template <>
constexpr std::size_t first_field_count<Relations> = 5;
template <>
constexpr std::size_t first_field_count<Component> = 9;
template <>
constexpr std::size_t first_field_count<PackageSpec> = 21;
template <>
constexpr std::size_t first_field_count<CMakeSpec> = 6;
template <>
constexpr std::size_t first_field_count<BuildSpec> = 4;
template <>
constexpr std::size_t first_field_count<CPackRun> = 3;
template <>
constexpr std::size_t first_field_count<Toolchain> = 5;
template <>
constexpr std::size_t first_field_count<Version> = 5;
template <>
constexpr std::size_t first_field_count<WheelSpec> = 11;
template <>
constexpr std::size_t first_field_count<WheelBuild> = 10;

// These follow from keys that a recipe could have then.
template <class T>
T without_derived_fields(T value) {
    if constexpr (std::is_same_v<T, Component>) value.states_needs = false;
    if constexpr (std::is_same_v<T, PackageSpec>) value.host_libraries.clear();
    if constexpr (std::is_same_v<T, CMakeSpec>) value.for_cpack.clear();
    return value;
}

// As `encode_value` did then. A later field counts only if it is set, which no old build can have had.
template <class T>
void encode_as_then(std::string& out, const T& value) {
    if constexpr (requires { value.fields(); }) {
        static const T usual{};
        const T stated = without_derived_fields(value);
        const auto add = [&](std::size_t index, const auto& field, const auto& its_default) {
            if (index < first_field_count<T> || fingerprint(field) != fingerprint(its_default))
                encode_as_then(out, field);
        };
        [&]<std::size_t... index>(std::index_sequence<index...>) {
            (add(index, std::get<index>(stated.fields()), std::get<index>(usual.fields())), ...);
        }(std::make_index_sequence<std::tuple_size_v<decltype(value.fields())>>{});
    } else if constexpr (requires { value->fields(); }) {
        encode_value(out, value.has_value());
        if (value) encode_as_then(out, *value);
    } else if constexpr (requires { value.front().fields(); }) {
        encode_value(out, value.size());
        for (const auto& item : value) encode_as_then(out, item);
    } else {
        encode_value(out, value);
    }
}

// These must give what they gave then. A struct that gets a new field needs its count above; the test of the stored
// output folders fails until it has.
class FirstFormatHashes {
public:
    explicit FirstFormatHashes(const Plan& plan) : plan_{plan}, settings_(plan.steps.size()) {}

    // An artifact's `settings`, by the step that delivers it.
    std::string artifact(std::size_t step) { return settings(step).substr(0, 16); }

    std::string checks(const Step& step) {
        const auto* list = std::get_if<CheckList>(&step.work);
        if (list == nullptr) return {};
        std::string encoded;
        encode_as_then(encoded, list->toolchain);
        encode_value(encoded, std::tie(list->python, step.cells.front()));
        std::string text = sha256_of(encoded);
        for (const Check& check : list->checks)
            encode_value(text, std::tuple{check.command, check.keep, check.benchmark ? check.benchmark->threshold : 0});
        for (const std::size_t need : step.needs) text += settings(need);
        return sha256_of(text).substr(0, 16);
    }

    static std::string test(const Step& step) {
        const auto& spec = std::get<VerifySpec>(step.work);
        std::vector<std::tuple<NamedScript, Strings, bool, bool>> entries;
        for (const VerifyEntry& entry : spec.entries)
            entries.emplace_back(entry.command, entry.install ? entry.install->requirements : Strings{},
                                 entry.needs_gpu, entry.optional);
        // They did not exist, so no old test can have had them.
        const auto has_needs = [](const VerifyEntry& entry) {
            return fingerprint(entry.needs) != fingerprint(TestNeeds{});
        };
        if (std::ranges::any_of(spec.entries, has_needs)) return fingerprint(spec).substr(0, 16);
        return fingerprint(step.name, spec.python, entries, spec.host_libraries, spec.leftovers, spec.relocatable,
                           spec.previous.has_value())
            .substr(0, 16);
    }

private:
    static std::string source_text(const SourceSpec& source) {
        std::string text;
        encode_value(text, std::tie(source.ref, source.sha256, source.all_submodules, source.submodules));
        if (!source.git.starts_with('/')) text += source.git;
        for (const PatchSpec& patch : source.patches) {
            encode_value(text, std::tie(patch.name, patch.sha256));
            if (patch.reverse) text += "reversed";
        }
        for (const InputArchive& archive : source.archives) {
            encode_value(text, std::tie(archive.sha256, archive.only, archive.into));
            if (!archive.url.starts_with("file://")) text += public_url(archive.url);
        }
        // It did not exist, so no old build can have had it.
        return text + join(source.exclude, "/");
    }

    const std::string& settings(std::size_t index) {
        const Step& step = plan_.steps[index];
        if (!settings_[index].empty() || step.kind() == StepKind::checks) return settings_[index];
        std::string text;
        if (const auto* image = std::get_if<ImageSpec>(&step.work)) {
            encode_value(text, std::tie(image->base.bootstrap, image->base.reference));
            for (const Layer& layer : image->layers) encode_value(text, std::tie(layer.name, layer.packages));
            return settings_[index] = sha256_of(text);
        }
        if (const auto* source = std::get_if<SourceSpec>(&step.work)) {
            text = source_text(*source);
        } else if (step.kind() != StepKind::sign) {
            encode_value(text, step.work.index());
            std::visit([&](const auto& spec) { encode_as_then(text, spec); }, step.work);
        }
        for (const std::size_t need : step.needs) text += settings(need);
        return settings_[index] = sha256_of(text);
    }

    const Plan& plan_;
    Strings settings_;
};

// Null if the manifest has none of the cells, or if they were built from different sources.
const SourceRecord* source_of_cells(const Manifest& manifest, const Strings& cells) {
    const SourceRecord* source = nullptr;
    for (const CellRecord& cell : manifest.cells) {
        if (!has(cells, cell.id)) continue;
        if (source != nullptr && source->digest != cell.source.digest) return nullptr;
        source = &cell.source;
    }
    return source;
}

RecordPtr migrated_record(const Plan& plan, const Step& step, const SourceRecord& source) {
    StepRecord record = planned_record(plan, step);
    record.inputs.revision = migrated_revision;
    if (const auto* spec = std::get_if<SourceSpec>(&step.work)) {
        Variables& files = record.inputs.files;
        if (!source.commit.empty()) files[commit_name] = source.commit;
        if (!spec->path.empty()) files[first_format_digest_name] = source.digest;
        for (std::size_t i = 0; i < source.patches.size(); ++i)
            files[patch_fact(i, source.patches[i].first)] = source.patches[i].second;
        for (std::size_t i = 0; i < source.archives.size(); ++i) files[archive_fact(i)] = source.archives[i].second;
    }
    for (const std::size_t index : step.needs) {
        const Step& need = plan.steps[index];
        if (is_in_chain(step.kind(), need.kind())) record.needs[need.kind()] = migrated_record(plan, need, source);
    }
    return seal(std::move(record));
}

void migrate_checks(Manifest& manifest, const Plan& whole, const Step& step, const std::string& old_key) {
    const SourceRecord* source = source_of_cells(manifest, step.cells);
    if (source == nullptr || manifest.passed_checks.erase(old_key) == 0) return;
    manifest.passed_checks.emplace(step.verdict_key, migrated_record(whole, step, *source));
    for (KeptFiles& kept : manifest.kept) {
        if (kept.checks == old_key) kept.checks = step.verdict_key;
    }
}

}  // namespace

void add_missing_records(Manifest& manifest, const Plan& whole) {
    std::map<std::string, Artifact*> old;
    for (Artifact& artifact : manifest.artifacts) {
        if (!artifact.record) old[artifact.file] = &artifact;
    }
    if (old.empty() &&
        std::ranges::all_of(manifest.passed_checks, [](const auto& checks) { return checks.second != nullptr; }))
        return;
    FirstFormatHashes hashes{whole};
    for (std::size_t index = 0; index < whole.steps.size(); ++index) {
        const Step& step = whole.steps[index];
        if (step.kind() == StepKind::checks) migrate_checks(manifest, whole, step, hashes.checks(step));
        for (const std::string& file : step.delivers) {
            if (!old.contains(file) || old.at(file)->settings != hashes.artifact(index)) continue;
            if (const SourceRecord* source = source_of_cells(manifest, old.at(file)->cells))
                old.at(file)->record = migrated_record(whole, step, *source);
        }
        const auto* verify = std::get_if<VerifySpec>(&step.work);
        for (const std::string& file : verify != nullptr ? verify->files : Strings{}) {
            if (!old.contains(file)) continue;
            auto& tests = old.at(file)->tests;
            if (const auto verdict = tests.find(FirstFormatHashes::test(step)); verdict != tests.end())
                tests.emplace(step.verdict_key, verdict->second);
        }
    }
}

std::string first_format_plan_digest(const Plan& plan) {
    FirstFormatHashes hashes{plan};
    Variables settings;
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
        for (const std::string& file : plan.steps[index].delivers) settings[file] = hashes.artifact(index);
    }
    Hash hash;
    const Version& now = plan.version;
    const auto version = std::tie(now.release, now.stage, now.stage_number, now.post, now.dev);
    hash.update(fingerprint("0.1.0", plan.name, version, plan.tag, plan.channel, plan.inputs));
    for (const Cell& cell : plan.cells) hash.update(fingerprint(cell.id, cell.runner));
    for (const Artifact& artifact : plan.artifacts) hash.update(fingerprint(artifact.file, settings[artifact.file]));
    for (const Step& step : plan.steps) {
        hash.update(fingerprint(step.id(), hashes.checks(step)));
        if (const auto* verify = std::get_if<VerifySpec>(&step.work)) {
            hash.update(FirstFormatHashes::test(step));
            for (const VerifyEntry& entry : verify->entries)
                hash.update(entry.install ? public_url(entry.install->index_url) : "");
        } else if (const auto* build = std::get_if<BuildSpec>(&step.work)) {
            std::string text;
            encode_as_then(text, *build);
            hash.update(sha256_of(text));
        }
    }
    return hash.hex().substr(0, 16);
}

}  // namespace slipway
