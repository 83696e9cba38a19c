#pragma once

#include "package/archive/archive_reader.hpp"

namespace slipway {

// Visits each entry of a package in any format, and returns what the package declares. The list of files, and what is
// derived from them, is not filled in.
Inspection read_package(const fs::path& file, const VisitEntry& visit);

// Each format has a function that recognises it and one that reads it. See `FormatHandler`.
bool is_deb_file(const fs::path& file, std::string_view start);
bool is_rpm_file(const fs::path& file, std::string_view start);
bool is_stgz_file(const fs::path& file, std::string_view start);
bool is_wheel_file(const fs::path& file, std::string_view start);
bool is_archive_file(const fs::path& file, std::string_view start);
Inspection read_deb(const fs::path& file, const VisitEntry& visit);
Inspection read_rpm(const fs::path& file, const VisitEntry& visit);
Inspection read_stgz(const fs::path& file, const VisitEntry& visit);
Inspection read_wheel(const fs::path& file, const VisitEntry& visit);
Inspection read_archive(const fs::path& file, const VisitEntry& visit);

struct DebMember {
    // Its ar header, which starts with its name.
    std::string header;
    // Of its content.
    std::uint64_t start = 0;
    std::uint64_t size = 0;
};
// Those that are there in full.
std::vector<DebMember> read_deb_members(const fs::path& file);
std::string read_deb_control(const fs::path& file);

// Of our installer or CPack's. Both are a script with a tar.gz directly after its last line.
std::string read_stgz_script(const fs::path& file);

// A wheel's .dist-info folder, and the text of two of its files.
struct WheelInfo {
    std::string folder;
    std::string metadata;
    std::string wheel;
};
// Returns nothing if the archive is not a wheel.
std::optional<WheelInfo> read_wheel_info(const fs::path& file);

// Runs `work`, and puts the file's name into any Error.
void naming_file(const fs::path& file, const std::function<void()>& work);

}  // namespace slipway
