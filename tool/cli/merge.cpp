#include "distribute/merge.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "report/report_files.hpp"
#include "support/console.hpp"

namespace slipway {

Subcommand merge_command() {
    struct Options {
        Strings folders;
        std::string out = "dist";
        bool json = false;
    };
    const auto options = std::make_shared<Options>();
    return {"merge",
            "Join the output folders of all shards of a plan",
            {"slipway merge shard-1 shard-2 shard-3", "slipway merge downloads --out dist"},
            {{"DIR", "PATH", "A shard's output folder, or a folder of them", &options->folders, {}, true},
             {"--out", "DIR", "The output folder", &options->out},
             {"--json", "", "Print the result as JSON", &options->json}},
            [options] {
                const RunReport report = merge_shards({options->folders.begin(), options->folders.end()}, options->out);
                print_output(options->json, options->json ? to_json_text(report, "") : summary_table(report));
                print_message(problems_text(report));
                write_actions_summary(report);
                report.require_tests_ran();
                return report.succeeded() ? ExitCode::done : ExitCode::failed;
            }};
}

}  // namespace slipway
