#include "steps/observed/gpus.hpp"

#include <unistd.h>

#include <fstream>
#include <set>

#include "support/text.hpp"

namespace slipway {
namespace {

// The lines of the file of that name in each subfolder. A sandbox may hide the GPUs that it was not given.
std::vector<Strings> driver_reports(const fs::path& folder, const fs::path& name) {
    std::vector<Strings> reports;
    if (::access(folder.c_str(), R_OK) != 0) return reports;
    for (const auto& device : fs::directory_iterator{folder}) {
        std::ifstream file{device.path() / name};
        Strings& lines = reports.emplace_back();
        for (std::string line; std::getline(file, line);) lines.push_back(line);
    }
    return reports;
}

std::string reported_value(const Strings& lines, const std::string& key) {
    const auto line = std::ranges::find_if(lines, [&](const std::string& each) { return each.starts_with(key); });
    return line == lines.end() ? "" : trim(line->substr(key.size()));
}

}  // namespace

std::string gpu_models(const fs::path& root) {
    std::set<std::string> models;
    if (fs::exists(root / "dev/kfd")) {
        for (const Strings& node : driver_reports(root / "sys/class/kfd/kfd/topology/nodes", "properties")) {
            // 90010 is gfx90a. A processor is a node too, with the version 0.
            const std::uint64_t version = parse_number(reported_value(node, "gfx_target_version ")).value_or(0);
            if (version == 0) continue;
            models.insert(fmt::format("gfx{}{:x}{:x} ({:#x})", version / 10000, version / 100 % 100, version % 100,
                                      parse_number(reported_value(node, "device_id ")).value_or(0)));
        }
        if (models.empty()) models.insert("AMD");
    }
    if (fs::exists(root / "dev/nvidiactl")) {
        const std::vector<Strings> cards = driver_reports(root / "proc/driver/nvidia/gpus", "information");
        for (const Strings& card : cards) models.insert(reported_value(card, "Model:"));
        if (cards.empty()) models.insert("NVIDIA");
    }
    if (models.empty()) return "none";
    return join({models.begin(), models.end()}, ", ");
}

}  // namespace slipway
