#include "steps/shared_images.hpp"

#include <ranges>

#include "container/images/image_transfer.hpp"
#include "support/cancel.hpp"
#include "support/console.hpp"

namespace slipway {
namespace {

constexpr std::uint64_t smallest_shared_layer = std::uint64_t{1} << 20U;
constexpr std::size_t first_layer_line = 2;

std::string digest_in(const std::string& layer_line) { return layer_line.substr(0, layer_line.find(' ')); }

}  // namespace

std::string SharedImages::entry_name(const std::string& key) const {
    return "images/" + fingerprint(key, engine_.program(), host_architecture());
}

// Empty if there is none.
Strings SharedImages::entry_of(const std::string& key) {
    if (const std::scoped_lock lock{mutex_}; entries_.contains(key)) return entries_.at(key);
    Strings entry = words(shared_.read(entry_name(key)).value_or(""), "\n");
    if (entry.size() < first_layer_line || !is_hash_name(entry.front()) || contains(entry.front(), "/")) return {};
    const std::scoped_lock lock{mutex_};
    return entries_.emplace(key, std::move(entry)).first->second;
}

std::optional<std::string> SharedImages::id_of(const std::string& key) {
    const Strings entry = entry_of(key);
    return entry.empty() ? std::nullopt : std::optional{entry.front()};
}

void SharedImages::download(const Strings& entry, const std::set<std::string>& left_out) {
    const TempDir work{cache_.scratch()};
    const auto get = [&](const std::string& blob, const fs::path& folder) {
        if (!shared_.get_tree(blob, folder)) throw Error{"a part of it is missing or damaged"};
    };
    get(entry[1], work / "image");
    for (const std::string& line : entry | std::views::drop(first_layer_line)) {
        if (left_out.contains(digest_in(line))) continue;
        const fs::path file = fs::weakly_canonical(work / "image" / line.substr(line.find(' ') + 1));
        if (!is_within(file, work / "image")) throw Error{"its entry names a file outside it"};
        get(shared_.read("layers/" + digest_in(line)).value_or(""), work / "layer");
        fs::rename(work / "layer/layer", file);
    }
    load_image(engine_, entry.front(), work / "image");
}

bool SharedImages::load(const std::string& key) {
    const Strings entry = entry_of(key);
    const std::scoped_lock lock{loading_};
    try {
        try {
            download(entry, loaded_layers_);
        } catch (const Error&) {
            // The engine may have such a layer over another parent.
            if (loaded_layers_.empty()) throw;
            download(entry, {});
        }
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        print_warning(fmt::format("the image {} in the shared cache is not used: {}", entry.front().substr(0, 12),
                                  as_error(error).what()));
        return false;
    }
    for (const std::string& line : entry | std::views::drop(first_layer_line)) loaded_layers_.insert(digest_in(line));
    return true;
}

void SharedImages::upload(const std::string& key, const std::string& id) {
    const TempDir work{cache_.scratch()};
    save_image(engine_, id, work / "image");
    fs::create_directory(work / "layer");
    std::string layers;
    for (const fs::path& name : regular_files_in(work / "image")) {
        if (fs::file_size(work / "image" / name) < smallest_shared_layer) continue;
        fs::rename(work / "image" / name, work / "layer/layer");
        const std::string digest = sha256_of_file(work / "layer/layer");
        layers += fmt::format("{} {}\n", digest, name.string());
        if (has_layer(digest)) continue;
        const std::optional<std::string> blob = shared_.put_tree(work / "layer");
        if (!blob || !shared_.write("layers/" + digest, *blob)) return;
    }
    if (const std::optional<std::string> rest = shared_.put_tree(work / "image"))
        shared_.write(entry_name(key), fmt::format("{}\n{}\n{}", id, *rest, layers));
}

bool SharedImages::has_layer(const std::string& digest) {
    return shared_.has_blob(shared_.read("layers/" + digest).value_or(""));
}

bool SharedImages::is_complete(const Strings& entry) {
    return shared_.has_blob(entry[1]) &&
           std::ranges::all_of(entry | std::views::drop(first_layer_line),
                               [&](const std::string& line) { return has_layer(digest_in(line)); });
}

// It differs from the entry only after --refresh, or if that could not be loaded. If it is the same, a layer may have
// expired there, and a machine without it would make another image, and so miss every step.
void SharedImages::offer(const std::string& key, const std::string& id) {
    if (!shared_.is_writable()) return;
    const bool is_listed = id_of(key) == id;
    const fs::path mark = cache_.root() / "history" / fingerprint(id, shared_.id());
    if (is_listed && is_fresh_mark(mark)) return;
    if (const std::scoped_lock lock{mutex_}; !offered_.insert(id).second) return;
    shared_.later("an image", [this, key, id, is_listed, mark] {
        if (!shared_.is_writable()) return;
        if (!is_listed || (!is_complete(entry_of(key)) && engine_.find_image(id))) upload(key, id);
        write_file(mark, "");
    });
}

}  // namespace slipway
