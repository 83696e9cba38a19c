#include "model/records/step_record.hpp"

#include "support/hashing/fingerprint.hpp"
#include "support/secrets.hpp"

namespace slipway {
namespace {

constexpr std::string_view digest_mark = "sha256:";

std::string as_digest(const std::string& recorded) {
    return recorded.starts_with(digest_mark) ? recorded : fmt::format("{}{}", digest_mark, sha256_of(recorded));
}

bool is_plain_ascii(char c) { return c >= ' ' && c <= '~'; }

}  // namespace

std::string recorded_value(const std::string& value, const Strings& private_values) {
    constexpr std::size_t longest_shown = 100;
    const bool is_shown =
        value.size() <= longest_shown && std::ranges::all_of(value, is_plain_ascii) &&
        !value.starts_with(digest_mark) && secrets_in(value).empty() &&
        std::ranges::none_of(private_values, [&](const std::string& text) { return contains(value, text); });
    return is_shown ? value : fmt::format("{}{}", digest_mark, sha256_of(value));
}

std::string recorded_name(std::string_view name) {
    std::string text;
    for (const char c : name) {
        text += is_plain_ascii(c) && c != '%' ? std::string{c} : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return text;
}

std::string patch_fact(std::size_t index, const std::string& name) {
    return fmt::format("patch {} ({})", index + 1, recorded_name(name));
}

std::string archive_fact(std::size_t index) { return fmt::format("archive {}", index + 1); }

bool same_recorded_value(const std::string& first, const std::string& second) {
    return first == second || as_digest(first) == as_digest(second);
}

std::string digest_of_values(const Variables& values) {
    std::string text;
    for (const auto& [name, value] : values) encode_value(text, std::pair{name, as_digest(value)});
    return sha256_of(text);
}

std::string StepInputs::key() const {
    return fingerprint(to_text(kind), revision, digest_of_values(settings), digest_of_values(files),
                       digest_of_values(inputs), digest_of_values(observed));
}

const StepRecord* StepRecord::find(StepKind kind) const {
    if (inputs.kind == kind) return this;
    if (needs.contains(kind)) return needs.at(kind).get();
    for (const auto& [role, need] : needs) {
        if (const StepRecord* found = need->find(kind)) return found;
    }
    return nullptr;
}

void StepRecord::for_each(const std::function<void(const StepRecord&)>& visit) const {
    visit(*this);
    for (const auto& [role, need] : needs) need->for_each(visit);
}

std::string StepRecord::settings_digest() const {
    std::string text;
    for_each([&](const StepRecord& each) { text += digest_of_values(each.inputs.settings); });
    return sha256_of(text).substr(0, 16);
}

Variables given_inputs(const StepRecord& record) {
    Variables inputs;
    for (const auto& [name, value] : record.notes) {
        if (name.starts_with(given_input_start)) inputs[name.substr(given_input_start.size())] = value;
    }
    return inputs;
}

RecordPtr seal(StepRecord record) {
    Strings needs;
    for (const auto& [role, need] : record.needs) needs.push_back(need->id);
    record.id = fingerprint(record.step, record.inputs.key(), record.output, record.notes, needs).substr(0, 24);
    return std::make_shared<const StepRecord>(std::move(record));
}

}  // namespace slipway
