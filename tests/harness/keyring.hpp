#pragma once

#include "harness/sources.hpp"

namespace slipway::test {

// A new OpenPGP key in a keyring of its own, which is GNUPGHOME until the end of the scope.
class Keyring {
public:
    static constexpr const char* name = "releases@example.org";

    explicit Keyring(const std::string& algorithm = "rsa2048", const std::string& passphrase = "") {
        output_of({.argv = {"gpg", "--batch", "--pinentry-mode=loopback", "--passphrase-fd=0", "--quick-generate-key",
                            fmt::format("Releases <{}>", name), algorithm, "sign", "never"},
                   .input = passphrase + "\n"});
    }
    Keyring(const Keyring&) = delete;
    Keyring& operator=(const Keyring&) = delete;
    ~Keyring() { run_process({.argv = {"gpgconf", "--homedir", home_.path(), "--kill", "gpg-agent"}}); }

private:
    TempDir home_;
    ScopedVariable variable_{"GNUPGHOME", home_.path()};
};

}  // namespace slipway::test
