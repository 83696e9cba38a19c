#include "builder/build_container.hpp"
#include "package/rpm/rpm_signing.hpp"
#include "steps/step_context.hpp"

namespace slipway {

PreparedStep prepare(const Signing& signing, const StepContext& context) {
    const SigningKey key = find_signing_key(signing.key);
    const StepResult& audited = *context.needs.begin()->second;
    const auto run = [key, &audited, &context](const fs::path& folder) {
        StepResult result;
        for (Artifact artifact : audited.artifacts) {
            if (!traits_of(artifact.format).holds_signature) continue;
            const fs::path signed_file = folder / workspace::out / artifact.file;
            context.log.line(fmt::format("signing {} with {}", artifact.file, key.fingerprint));
            sign_rpm(audited.folder / workspace::out / artifact.file, signed_file, key);
            artifact.size = fs::file_size(signed_file);
            artifact.sha256 = sha256_of_file(signed_file);
            result.artifacts.push_back(artifact);
        }
        return result;
    };
    return {
        .inputs = {{"the packages", audited.digest}}, .observed = {{"the signing key", key.fingerprint}}, .run = run};
}

}  // namespace slipway
