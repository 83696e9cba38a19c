#include "package/rpm/rpm_signing.hpp"
#include "steps/step_context.hpp"

namespace slipway {

StepResult perform(const Signing& signing, const StepContext& context) {
    const SigningKey key = find_signing_key(signing.key);
    const StepResult& audited = *context.need("audit");
    return context.cached(context.key(key.fingerprint), [&](const fs::path& entry) {
        StepResult result;
        for (Artifact artifact : audited.artifacts) {
            if (artifact.format != Format::rpm) continue;
            const fs::path signed_file = entry / "out" / artifact.file;
            context.log.line(fmt::format("signing {} with {}", artifact.file, key.fingerprint));
            sign_rpm(audited.folder / "out" / artifact.file, signed_file, key);
            artifact.size = fs::file_size(signed_file);
            artifact.sha256 = sha256_of_file(signed_file);
            result.artifacts.push_back(artifact);
        }
        return result;
    });
}

}  // namespace slipway
