#pragma once

#include <set>

#include "support/text.hpp"

// A Python is written "3.12", or "3.14t" if it is free-threaded.
namespace slipway {

inline bool is_free_threaded(std::string_view python) { return python.ends_with('t'); }
// "cp314" for both 3.14 and 3.14t.
std::string python_tag_of(const std::string& python);
// "cp37m", "cp314" or "cp314t".
std::string abi_tag_of(const std::string& python);

// Whether pip installs a wheel with these tags there. Each may be several joined by dots.
bool takes_tags(const std::string& python, const std::string& python_tag, const std::string& abi_tag);
// All the Pythons for which that holds. All of Python 2 is "2".
std::set<std::string> pythons_of_tags(const std::string& python_tag, const std::string& abi_tag);
// Whether a Requires-Python such as ">=3.9, !=3.10.*" lets in some release of that Python.
bool is_python_allowed(const std::string& python, const std::string& requires_python);

}  // namespace slipway
