#include "model/records/record_changes.hpp"

namespace slipway {
namespace {

bool is_digest_text(const std::string& value) {
    return value.starts_with("sha256:") || (value.size() >= 32 && is_hex(value));
}

std::string change_text(const std::string& name, const std::string* then, const std::string* now) {
    constexpr std::size_t short_commit = 12;
    if (then == nullptr) return is_digest_text(*now) ? name + " is new" : fmt::format("{} is now '{}'", name, *now);
    if (now == nullptr)
        return is_digest_text(*then) ? name + " is gone" : fmt::format("{} is no longer '{}'", name, *then);
    if (name == commit_name)
        return fmt::format("the commit was {} and is now {}", then->substr(0, short_commit),
                           now->substr(0, short_commit));
    if (is_digest_text(*then) || is_digest_text(*now)) return name + " changed";
    return fmt::format("{} was '{}' and is now '{}'", name, *then, *now);
}

template <class Wanted>
Variables only(Variables values, const Wanted& is_wanted) {
    std::erase_if(values, std::not_fn(is_wanted));
    return values;
}

// One kind of step both runs CPack and collects the packages that a build made.
std::string title_of(const StepRecord& record) {
    return record.step.ends_with("/collect") ? "collect" : to_text(record.inputs.kind);
}

// With the step's name in front, and then the notes that may explain them.
Strings explained(const Strings& changes, const StepRecord& then, const StepRecord& now) {
    Strings lines;
    for (const std::string& change : changes) lines.push_back(fmt::format("{}: {}", title_of(now), change));
    if (lines.empty() || then.inputs.revision == migrated_revision) return lines;
    const auto is_place = [](const auto& note) { return note.first == origin_note; };
    const auto is_input = [](const auto& note) { return note.first.starts_with("--"); };
    Strings causes = changed_values(only(then.notes, is_place), only(now.notes, is_place));
    for (std::string& cause : causes) cause = "source: its " + cause;
    // --set can change a setting or the source's place, but no file.
    if (!causes.empty() || !changed_values(then.inputs.settings, now.inputs.settings).empty()) {
        const Strings inputs = changed_values(only(then.notes, is_input), only(now.notes, is_input));
        causes.insert(causes.begin(), inputs.begin(), inputs.end());
    }
    // First, because one cause may explain a long list of files.
    append(causes, lines);
    return causes;
}

// A migrated record knows fewer facts than a new one, and some only in their old form, which `now` has as notes.
Variables comparable_files(const StepRecord& then, const StepRecord& now) {
    if (then.inputs.revision != migrated_revision) return now.inputs.files;
    Variables files = now.inputs.files;
    files.insert(now.notes.begin(), now.notes.end());
    std::erase_if(files, [&](const auto& fact) { return !then.inputs.files.contains(fact.first); });
    return files;
}

}  // namespace

Strings changed_values(const Variables& then, const Variables& now) {
    Variables all = then;
    all.insert(now.begin(), now.end());
    Strings lines;
    for (const auto& [name, either] : all) {
        const std::string* before = then.contains(name) ? &then.at(name) : nullptr;
        const std::string* after = now.contains(name) ? &now.at(name) : nullptr;
        if (before == nullptr || after == nullptr || !same_recorded_value(*before, *after))
            lines.push_back(change_text(name, before, after));
    }
    return lines;
}

Strings changes_of_project(const StepRecord& then, const StepRecord& now) {
    if (then.inputs.kind != now.inputs.kind) {
        return {fmt::format("its last step was '{}' and is now '{}'", title_of(then), title_of(now))};
    }
    Variables files_then = then.inputs.files;
    Variables files_now = comparable_files(then, now);
    std::erase_if(files_now, [&](const auto& fact) {
        if (fact.second == unknown_value) files_then.erase(fact.first);
        return fact.second == unknown_value;
    });
    Strings own = changed_values(then.inputs.settings, now.inputs.settings);
    append(own, changed_values(files_then, files_now));

    Strings below;
    for (const auto& [role, need] : now.needs) {
        if (then.needs.contains(role)) {
            add_distinct(below, changes_of_project(*then.needs.at(role), *need));
        } else {
            own.push_back(fmt::format("it now needs a step '{}'", to_text(role)));
        }
    }
    for (const auto& [role, need] : then.needs) {
        // A machine of another architecture plans no image for an install test that it cannot run.
        if (!now.needs.contains(role) && now.inputs.kind != StepKind::verify)
            own.push_back(fmt::format("it no longer needs a step '{}'", to_text(role)));
    }
    add_distinct(below, explained(own, then, now));
    return below;
}

Strings changes_of_step(const StepRecord& then, const StepRecord& now) {
    Strings own;
    if (then.inputs.revision != now.inputs.revision) own.emplace_back("this version of Slipway does it differently");
    for (const auto part : {&StepInputs::settings, &StepInputs::files, &StepInputs::observed})
        append(own, changed_values(then.inputs.*part, now.inputs.*part));
    return explained(own, then, now);
}

Strings changes_of_key(const StepRecord& then, const StepRecord& now) {
    Strings lines;
    const Strings inputs = changed_values(then.inputs.inputs, now.inputs.inputs);
    for (const auto& [role, need] : now.needs) {
        const auto earlier = then.needs.find(role);
        if (!inputs.empty() && earlier != then.needs.end() && earlier->second->output != need->output)
            add_distinct(lines, changes_of_key(*earlier->second, *need));
    }
    if (lines.empty()) {
        for (const std::string& change : inputs) lines.push_back(fmt::format("{}: {}", title_of(now), change));
    }
    add_distinct(lines, changes_of_step(then, now));
    return lines;
}

std::string summary_of_changes(const Strings& changes) {
    constexpr std::ptrdiff_t most_shown = 6;
    if (std::ssize(changes) <= most_shown) return join(changes, "; ");
    return fmt::format("{}; and {} more", join({changes.begin(), changes.begin() + most_shown}, "; "),
                       std::ssize(changes) - most_shown);
}

}  // namespace slipway
