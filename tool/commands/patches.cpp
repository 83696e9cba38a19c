#include "commands/patches.hpp"

#include "run/run_setup.hpp"
#include "support/json.hpp"

namespace slipway {
namespace {

std::string state_of(const PatchReport& patch) {
    if (patch.is_upstream) return "upstream";
    if (patch.is_rewritten && !patch.fails) return "rewritten";
    if (!patch.fails) return patch.has_moved ? "moved" : "applies";
    return has_conflict(patch.rejections) ? "conflict" : "stale";
}

std::string rejection_text(const PatchReport& patch, const Rejection& rejection) {
    if (!patch.is_rewritten || patch.fails) return rejection.message;
    if (rejection.kind == Rejection::upstream) return rejection.message + ": dropped";
    return rejection.message + (patch.is_fixed_by_hand ? ": fixed by hand" : ": applied with fuzz, so check its place");
}

// A patch that is rewritten for one source may no longer fit the other.
void refuse_shared_patches(const std::vector<const Step*>& steps) {
    std::map<fs::path, const Step*> users;
    for (const Step* step : steps) {
        for (const PatchSpec& patch : std::get<SourceSpec>(step->work).patches) {
            const Step* first = users.emplace(patch.path, step).first->second;
            if (patch.path.empty() || first == step) continue;
            throw UsageError{fmt::format("{} and {} apply {} to different sources", first->cells.front(),
                                         step->cells.front(), patch.name),
                             "choose the one to refresh it for with --only, then check the others"};
        }
    }
}

}  // namespace

std::vector<PatchedSource> try_patches(const Plan& plan, const RunOptions& options, bool refresh) {
    std::vector<const Step*> steps;
    for (const Step& step : plan.steps) {
        const auto* spec = std::get_if<SourceSpec>(&step.work);
        if (spec != nullptr && !spec->patches.empty()) steps.push_back(&step);
    }
    if (refresh) refuse_shared_patches(steps);
    const RunSetup setup{plan, plan, options};
    std::vector<PatchedSource> sources;
    for (const Step* step : steps) {
        const auto& spec = std::get<SourceSpec>(step->work);
        const SourceOptions source = source_options(setup.context, *step);
        Log log;
        sources.push_back({step->cells, refresh ? refresh_patches(spec, source, options.out, log)
                                                : check_patches(spec, source, log)});
    }
    return sources;
}

std::string to_text(const std::vector<PatchedSource>& sources) {
    if (sources.empty()) return "no cell has patches\n";
    std::string text;
    for (const PatchedSource& source : sources) {
        if (sources.size() > 1) text += join(source.cells, ", ") + ":\n";
        for (const PatchReport& patch : source.patches) {
            text += fmt::format("{:9}  {}\n", state_of(patch), patch.name);
            for (const Rejection& rejection : patch.rejections)
                text += fmt::format("{:11}{}\n", "", rejection_text(patch, rejection));
            for (const std::string& note : patch.notes) text += fmt::format("{:11}{}\n", "", note);
        }
    }
    return printable(text);
}

std::string to_json_text(const std::vector<PatchedSource>& sources) {
    const std::map<Rejection::Kind, std::string> problems{
        {Rejection::fuzzy, "fuzzy"}, {Rejection::upstream, "upstream"}, {Rejection::conflict, "conflict"}};
    Json patches = Json::array();
    for (const PatchedSource& source : sources) {
        for (const PatchReport& patch : source.patches) {
            Json json{{"name", patch.name},
                      {"cells", source.cells},
                      {"state", state_of(patch)},
                      {"hunks", Json::array()},
                      {"notes", patch.notes}};
            for (const Rejection& rejection : patch.rejections) {
                json["hunks"].push_back({{"file", rejection.file},
                                         {"hunk", rejection.hunk},
                                         {"problem", problems.at(rejection.kind)},
                                         {"message", rejection.message}});
            }
            if (!patch.conflict_folder.empty()) json["folder"] = patch.conflict_folder / "source";
            patches.push_back(json);
        }
    }
    return json_text(Json{{"patches", patches}});
}

void require_patches_apply(const std::vector<PatchedSource>& sources, bool refreshed, const std::string& arguments) {
    const std::string refresh = trim("slipway patches refresh " + arguments);
    Strings failing;
    Strings upstream;
    for (const PatchedSource& source : sources) {
        for (const PatchReport& patch : source.patches) {
            if (!patch.conflict_folder.empty()) {
                throw Error{
                    fmt::format("{} must be fixed by hand", patch.name),
                    fmt::format("{} has the hunks that do not fit.\n      Make those changes in the files beside it, "
                                "or in `{}`.\n"
                                "      Then delete it, and run `{}` again",
                                patch.rejects.string(),
                                trim(fmt::format("slipway shell {} {}", source.cells.front(), arguments)), refresh)};
            }
            if (patch.fails) add_once(failing, patch.name);
            if (patch.is_upstream) add_once(upstream, patch.name);
        }
    }
    if (failing.empty()) return;
    Strings hints;
    if (!upstream.empty())
        hints.push_back(
            fmt::format("the source already has {}; remove from the recipe or the series", join(upstream, ", ")));
    if (failing.size() > upstream.size() && !refreshed) hints.push_back(fmt::format("run `{}`", refresh));
    throw Error{fmt::format("a build would refuse {}", join(failing, ", ")), join(hints, "; ")};
}

}  // namespace slipway
