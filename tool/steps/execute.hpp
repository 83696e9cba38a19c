#pragma once

#include "steps/step_context.hpp"

namespace slipway {

// The step's record as far as it is known before any earlier step has run.
StepRecord own_record(const StepContext& context);

// One step, from its record to its result.
class StepRun {
public:
    // Reads all that the step can see. The context must outlive it.
    explicit StepRun(const StepContext& context);

    // Without an output.
    [[nodiscard]] const StepRecord& record() const { return record_; }

    // The cached result, or else that of the work, which is stored unless a test in it failed. `log_file` is that of
    // the context's log. `before_work` is told the reason, if there is work to do. `on_wait` is called if the
    // same work is being done elsewhere.
    StepResult execute(const fs::path& log_file = {}, const std::function<void(const std::string&)>& before_work = {},
                       const std::function<void()>& on_wait = {});
    // What `execute` would find, without any work. A source's digest is known even if it is not `cached`.
    std::optional<StepResult> look_up();
    // After `look_up`: why the work is needed. Empty if it is not.
    [[nodiscard]] const std::string& reason() const { return reason_; }

private:
    std::optional<StepResult> find_in_cache();
    [[nodiscard]] std::optional<StepResult> find_build() const;
    [[nodiscard]] bool is_cached_after(const Step& follower, const StepResult& build) const;
    [[nodiscard]] std::string explain_miss() const;
    StepResult run_and_store(const fs::path& log_file);
    [[nodiscard]] StepResult with_record(StepResult result) const;

    const StepContext& context_;
    PreparedStep prepared_;
    StepRecord record_;
    std::string key_;
    std::string reason_;
};

inline constexpr const char* first_run_reason = "it has not run before";
inline constexpr const char* refresh_reason = "--refresh was given";

}  // namespace slipway
