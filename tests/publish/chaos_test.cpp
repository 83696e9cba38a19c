#include <csignal>
#include <random>
#include <set>
#include <thread>

#include "harness/bucket_stand_in.hpp"
#include "harness/github.hpp"
#include "harness/project.hpp"
#include "publish/repositories/index_files.hpp"
#include "support/parallel.hpp"
#include "support/web/markup.hpp"
#include "support/web/url.hpp"

// The real program publishes a release and then four days of nightlies, up to three at once, while servers fail and
// publishers are killed. Each is run again until it succeeds, as a user would.
namespace slipway::test {
namespace {

const Strings chaos_targets = words("draft rolling bucket folder-repositories bucket-repositories");
constexpr std::size_t chaos_keep = 3;

std::string chaos_recipe() {
    std::string recipe = R"yaml(name: tool
version: 1.0.0
nightly-stamp: minute
matrix: {distro: [debian-12, debian-12-dnf]}
build: {run: 'install -D /dev/null $DESTDIR$PREFIX/share/a'}
packages: {deb: {}, rpm: {}, wheel: {if: distro == 'debian-12'}}
publish:
  allow-unverified: ['*']
  github:
    - {if: env.TO == 'draft', repository: example/saxpy}
    - {if: env.TO == 'rolling', repository: example/saxpy, tag: nightly, keep: 3, draft: false}
  bucket: {if: env.TO == 'bucket', url: 's3://b/${{ version }}'}
)yaml";
    for (const char* kind : {"apt", "rpm", "pip"}) {
        recipe += fmt::format(R"yaml(  {0}:
    - {{if: env.TO == 'folder-repositories', folder: '${{{{ env.SITE }}}}/{0}', keep: 3}}
    - {{if: env.TO == 'bucket-repositories', url: 's3://b/{0}', keep: 3}}
)yaml",
                              kind);
    }
    return recipe;
}

struct ChaosBuild {
    std::string version;
    std::string flags;
    // By name, with SHA256SUMS.
    Variables files;
};

struct ChaosCounts {
    std::atomic<std::size_t> publishes = 0;
    std::atomic<int> kills = 0;
    std::atomic<int> faults = 0;
    int empty_drafts = 0;
    std::atomic<int> damaged_assets = 0;
};

using ReadKey = std::function<std::optional<std::string>(const std::string&)>;

// What a client finds in the three repositories: the digest of each package, in the order of the indexes. Throws if it
// is sent to a file that is missing or has other bytes.
Strings offered_digests(const ReadKey& read) {
    Strings digests;
    const auto fetch = [&](const std::string& key, const std::string& digest) {
        std::string bytes = read(key).value_or("");
        if (sha256_of(bytes) != digest) throw Error{"a reader is sent to " + key + ", which is missing or differs"};
        return bytes;
    };
    const auto offer = [&](const std::string& folder, const Strings& files, const Strings& sums) {
        for (std::size_t i = 0; i < files.size(); ++i)
            fetch(folder + url_decode(files[i]), digests.emplace_back(sums.at(i)));
    };
    if (const auto release = read("apt/debian-12/Release")) {
        const std::string digest = first_between(*release, "SHA256:\n ", " ");
        const std::string list = fetch("apt/debian-12/by-hash/SHA256/" + digest, digest);
        offer("apt/", all_between(list, "Filename: ", "\n"), all_between(list, "SHA256: ", "\n"));
    }
    if (const auto repomd = read("rpm/debian-12-dnf/repodata/repomd.xml")) {
        Strings lists;
        for (const std::string& name : all_between(*repomd, "href=\"repodata/", "\""))
            lists.push_back(unpacked_index_file(name, fetch("rpm/debian-12-dnf/repodata/" + name, name.substr(0, 64))));
        const Strings ids = all_between(lists.at(0), "pkgid=\"YES\">", "<");
        if (ids != all_between(lists.at(1), "pkgid=\"", "\"")) throw Error{"the two rpm lists disagree"};
        offer("rpm/debian-12-dnf/", all_between(lists.at(0), "href=\"", "\""), ids);
    }
    const std::string page = read("pip/cpu/tool/index.html").value_or("");
    offer("pip/cpu/tool/", all_between(page, "href=\"", "#"), all_between(page, "#sha256=", "\""));
    return digests;
}

// One seed: its servers, its faults, and what must be on the target by now.
class ChaosRun {
public:
    ChaosRun(const Project& project, unsigned seed, ChaosCounts& counts)
        : project_{project}, target_{chaos_targets[seed % chaos_targets.size()]}, random_{seed}, counts_{counts} {
        github_.edit([&](GithubState& state) {
            state.gives_digests = roll(4) != 0;
            state.listing_lag = static_cast<int>(roll(7));
            state.retry_after = -1;
            state.fault = std::bind_front(&ChaosRun::github_fault, this);
        });
        bucket_.edit([&](BucketState& state) {
            state.dialect = roll(2) == 0 ? BucketState::amazon : BucketState::google;
            state.fault = [this](const std::string& /*method*/, const std::string& /*key*/) {
                if (roll(25) != 0) return BucketFault::none;
                ++counts_.faults;
                return std::array{BucketFault::server_error, BucketFault::late_error, BucketFault::proxy_page}.at(
                    roll(3));
            };
        });
    }

    void run(const std::vector<std::vector<ChaosBuild>>& days) {
        for (std::vector<ChaosBuild> racers : days) {
            racers.resize(std::min<std::size_t>(racers.size(), 1 + roll(3)));
            // Jobs race for one draft or folder when they have the same version.
            if (target_ == "draft" || target_ == "bucket") std::ranges::fill(racers, racers.front());
            const int kills_before = counts_.kills;
            is_race_ = racers.size() > 1;
            has_damaged_ = false;
            parallel_for(racers.size(), 3, [&](std::size_t i) { publish(racers[i]); });
            for (const ChaosBuild& build : racers) published_[build.version] = build;
            if (counts_.kills > kills_before && has_hidden_empty_draft()) {
                ++counts_.empty_drafts;
                publish(racers.back());
            }
            check();
        }
    }

private:
    unsigned roll(unsigned sides) {
        const std::scoped_lock lock{mutex_};
        return random_() % sides;
    }

    // The limit of the API: nobody can know of a draft that a killed publisher made while the list hides it. Once it
    // shows, the next publish removes it.
    bool has_hidden_empty_draft() {
        bool found = false;
        github_.edit([&](GithubState& state) {
            for (StoredRelease& release : state.releases) {
                if (release.unlisted < 0 || !release.assets.empty()) continue;
                found = true;
                release.unlisted = 0;
            }
        });
        return found;
    }

    // Another limit: only the run that sent it knows a damaged upload from somebody's other file. A racer refuses it,
    // and so does the next run after a kill. The user then deletes it.
    bool deletes_damaged_assets(const std::string& error, bool was_killed) {
        if (!has_damaged_ || !(is_race_ || was_killed) || !contains(error, " different ")) return false;
        github_.edit([](GithubState& state) {
            for (StoredRelease& release : state.releases)
                std::erase_if(release.assets,
                              [](const StoredAsset& asset) { return asset.content.starts_with('\xff'); });
        });
        ++counts_.damaged_assets;
        return true;
    }

    Fault github_fault(const SeenRequest& request) {
        if (roll(12) != 0) return Fault::none;
        ++counts_.faults;
        std::vector kinds{Fault::server_error, Fault::dropped_connection, Fault::lost_reply, Fault::late_error,
                          Fault::secondary_limit_without_time};
        if (request.is_upload()) append(kinds, {Fault::half_made_asset, Fault::damaged_asset});
        const Fault fault = kinds[roll(kinds.size())];
        if (fault == Fault::damaged_asset) has_damaged_ = true;
        return fault;
    }

    [[nodiscard]] ReadKey reader() const {
        if (target_ == "folder-repositories") {
            return [this](const std::string& key) {
                return fs::exists(site_ / key) ? std::optional{read_file(site_ / key)} : std::nullopt;
            };
        }
        return [all = bucket_.contents()](const std::string& key) {
            return all.contains(key) ? std::optional{all.at(key)} : std::nullopt;
        };
    }

    void publish(const ChaosBuild& build) {
        Variables env = github_.env();
        env.insert({{"TO", target_},
                    {"SITE", site_.path()},
                    {"AWS_ENDPOINT_URL_S3", bucket_.url()},
                    {"AWS_ACCESS_KEY_ID", "id"},
                    {"AWS_SECRET_ACCESS_KEY", "secret"}});
        Command command = slipway_command(project_.path(), words("publish " + build.flags), env);
        ProcessResult result;
        bool was_killed = false;
        for (int runs = 0; runs < 50; ++runs) {
            const bool kills = roll(3) == 0;
            command.on_start = [&](pid_t id) {
                if (!kills) return;
                std::this_thread::sleep_for(std::chrono::microseconds{usual_time_ / 100 * roll(100)});
                ::kill(id, SIGKILL);
            };
            const auto start = std::chrono::steady_clock::now();
            result = run_process(command);
            if (!kills)
                usual_time_ = std::min<std::int64_t>(
                    (std::chrono::steady_clock::now() - start) / std::chrono::microseconds{1}, 500'000);
            if (result.exit_code == 128 + SIGKILL) {
                ++counts_.kills;
                was_killed = true;
            }
            offered_digests(reader());
            if (result.ok() || contains(result.err, "which is newer than")) {
                ++counts_.publishes;
                return;
            }
            if (deletes_damaged_assets(result.err, was_killed)) continue;
            if (!kills && !contains(result.err, "run the same command again")) break;
        }
        throw Error{fmt::format("{} to {}: {}", build.version, target_, result.err)};
    }

    void check_drafts() {
        std::map<std::string, Variables> expected;
        for (const auto& [version, build] : published_) expected["v" + version] = build.files;
        std::map<std::string, Variables> found;
        for (const StoredRelease& release : github_.releases()) {
            CHECK(found.emplace(release.tag, release.contents()).second);
            CHECK(release.assets.size() == release.contents().size());
        }
        CHECK((found == expected));
    }

    void check_rolling() {
        const StoredRelease release = github_.only_release();
        CAPTURE(release.notes);
        const Variables contents = release.contents();
        for (const auto& [name, bytes] : published_.rbegin()->second.files) CHECK((contents.at(name) == bytes));
        std::size_t complete = 0;
        for (const std::string& line : words(release.notes, "\n")) {
            if (!published_.contains(words(line).front())) continue;
            ++complete;
            for (const auto& [name, bytes] : published_.at(words(line).front()).files)
                CHECK((name == "SHA256SUMS" || contents.at(name) == bytes));
        }
        CHECK(complete <= chaos_keep);
        // A publisher that was killed and then refused leaves these for the next one.
        for (const StoredAsset& asset : release.assets)
            CHECK((asset.name.starts_with("slipway-") || contains(release.notes, url_encode(asset.name, "+"))));
    }

    void check_bucket() {
        Variables expected;
        for (const auto& [version, build] : published_) {
            for (const auto& [name, bytes] : build.files) expected[fmt::format("{}/{}", version, name)] = bytes;
        }
        CHECK((bucket_.contents() == expected));
    }

    void check_repositories() {
        std::multiset<std::string> expected;
        std::size_t nightlies = 0;
        for (auto each = published_.rbegin(); each != published_.rend(); ++each) {
            if (contains(each->first, "dev") && ++nightlies > chaos_keep) continue;
            for (const auto& [name, bytes] : each->second.files) {
                if (name != "SHA256SUMS") expected.insert(sha256_of(bytes));
            }
        }
        const Strings offered = offered_digests(reader());
        CHECK(std::multiset<std::string>{offered.begin(), offered.end()} == expected);
    }

    void check() {
        CAPTURE(target_);
        if (target_ == "draft") check_drafts();
        if (target_ == "rolling") check_rolling();
        if (target_ == "bucket") check_bucket();
        if (target_.ends_with("repositories")) check_repositories();
    }

    const Project& project_;
    std::string target_;
    std::mutex mutex_;
    std::mt19937 random_;
    ChaosCounts& counts_;
    bool is_race_ = false;
    std::atomic<bool> has_damaged_ = false;
    // In microseconds.
    std::atomic<std::int64_t> usual_time_ = 50'000;
    std::map<std::string, ChaosBuild> published_;
    TempDir site_;
    GithubStandIn github_;
    BucketStandIn bucket_;
};

ChaosBuild chaos_build(const Project& project, const std::string& flags) {
    const std::string out = "dist-" + random_name();
    ChaosBuild build{.flags = fmt::format("{} --engine host --out {}", flags, out)};
    project.succeeds("build " + build.flags);
    const Manifest manifest = read_manifest(project / out).value();
    build.version = manifest.version;
    build.files["SHA256SUMS"] = read_file(project / out / "SHA256SUMS");
    for (const Artifact& artifact : manifest.artifacts)
        build.files[artifact.file] = read_file(project / out / artifact.file);
    return build;
}

}  // namespace

// SLIPWAY_TEST_PUBLISHES is their number, and SLIPWAY_TEST_SEED the first seed.
TEST_CASE("publishes with faults, kills and races lose and double nothing", "[slow]") {
    const Project project{chaos_recipe()};
    project.edit("slipway.yaml", "version: 1.0.0", "version: ${{ channel == 'nightly' && '2.0.0' || '1.0.0' }}");
    std::vector<std::vector<ChaosBuild>> days{{chaos_build(project, "")}};
    for (const int day : {1, 2, 4, 7}) {
        days.emplace_back();
        for (int hour = 1; hour <= 3; ++hour)
            days.back().push_back(
                chaos_build(project, fmt::format("--channel nightly --date 2025-01-0{}T0{}:00", day, hour)));
    }
    const std::size_t wanted = parse_number(environment_variable("SLIPWAY_TEST_PUBLISHES")).value_or(300);
    ChaosCounts counts;
    const unsigned first = varying_seed();
    for (unsigned seed = first; counts.publishes < wanted; ++seed) {
        CAPTURE(seed);
        REQUIRE_NOTHROW(ChaosRun{project, seed, counts}.run(days));
    }
    fmt::print(
        "{} publishes from seed {}: {} kills, {} faults, {} empty drafts left to the next publish, "
        "{} refusals of a damaged upload\n",
        counts.publishes.load(), first, counts.kills.load(), counts.faults.load(), counts.empty_drafts,
        counts.damaged_assets.load());
    CHECK(counts.kills > 0);
}

}  // namespace slipway::test
