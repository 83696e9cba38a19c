#include "support/tree_stamp.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <map>

#include "support/fingerprint.hpp"

namespace slipway {

std::string tree_stamp(const fs::path& folder, StampBy by) {
    std::map<std::string, std::tuple<unsigned, std::int64_t, std::int64_t, std::string>> entries;
    std::error_code missing;
    for (const auto& entry :
         fs::recursive_directory_iterator{folder, fs::directory_options::skip_permission_denied, missing}) {
        struct stat facts{};
        ::lstat(entry.path().c_str(), &facts);
        auto& [mode, size, time, content] = entries[entry.path().native().substr(folder.native().size())];
        mode = facts.st_mode;
        if (S_ISLNK(mode)) content = fs::read_symlink(entry.path());
        if (!S_ISREG(mode)) continue;
        size = facts.st_size;
        time = by == StampBy::content ? 0 : facts.st_mtime;
        if (by == StampBy::content && ::access(entry.path().c_str(), R_OK) == 0) content = sha256_of_file(entry.path());
    }
    return fingerprint(entries);
}

}  // namespace slipway
