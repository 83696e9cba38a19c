#pragma once

#include <clocale>

namespace slipway {

// libarchive converts names to the thread's locale, and loses those that the C locale cannot spell.
class Utf8Locale {
public:
    Utf8Locale() : previous_{::uselocale(nullptr)} {
        static auto* const utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        ::uselocale(utf8);
    }
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() { ::uselocale(previous_); }

private:
    locale_t previous_;
};

}  // namespace slipway
