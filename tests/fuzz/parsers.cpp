#include "fuzz/parsers.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <bit>

#include "elf/offload_bundle.hpp"
#include "expression/expression.hpp"
#include "model/relation.hpp"
#include "model/version.hpp"
#include "package/rpm/rpm_header.hpp"
#include "recipe/schema.hpp"

namespace slipway::test {
namespace {

void parse_template(std::string_view input) {
    const Template parsed = Template::parse(input);
    Scope scope;
    for (const std::string& name : parsed.names())
        scope.values[name] = name.size() % 2 == 0 ? Value{name} : Value::list({"1.2", name});
    std::ignore = parsed.render(scope);
}

void parse_version(std::string_view input) {
    const std::string text{input};
    if (compare_dotted(text, "6.2") != (0 <=> compare_dotted("6.2", text)))
        throw std::logic_error{"the order is not symmetric"};
    const Version version = Version::parse(input);
    const Version again = Version::parse(version.text());
    if (version < again || again < version || again.native() != version.native())
        throw std::logic_error{"a version does not survive being written"};
}

void parse_rpm_header(std::string_view input) {
    const Descriptor file{::memfd_create("header", MFD_CLOEXEC)};
    if (::write(file.get(), input.data(), input.size()) != std::ssize(input))
        throw std::logic_error{"the input was not written"};
    std::uint64_t offset = 0;
    const RpmHeader header = RpmHeader::read(file.get(), offset);
    for (std::uint16_t number = 1000; number < 1130; ++number) {
        const auto tag = std::bit_cast<RpmTag>(static_cast<std::underlying_type_t<RpmTag>>(number));
        std::ignore = std::tuple{header.numbers(tag), header.texts(tag), header.text(tag)};
    }
    std::ignore = header.bytes(RpmTag::signature_region);
}

void parse_recipe(std::string_view input) {
    Mistakes mistakes;
    try {
        Node root = parse_yaml("slipway.yaml", input, mistakes);
        check_shape(root, recipe_shape(), mistakes);
        mistakes.throw_if_any();
    } catch (const Error& error) {
        std::ignore = error.render();
    }
}

std::string little_endian(std::uint64_t number, std::size_t size) {
    std::string bytes;
    for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(number >> (8 * i));
    return bytes;
}

Strings bundle_seeds() {
    const std::string triple = "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+";
    const std::string plain = "__CLANG_OFFLOAD_BUNDLE__" + little_endian(1, 8) + little_endian(56 + triple.size(), 8) +
                              little_endian(4, 8) + little_endian(triple.size(), 8) + triple + "code";
    std::string packed(200, '\0');
    uLongf size = packed.size();
    ::compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
               plain.size());
    packed.resize(size);
    return {plain, "CCOB" + little_endian(2, 2) + little_endian(0, 2) + little_endian(24 + size, 4) +
                       little_endian(plain.size(), 4) + little_endian(0, 8) + packed};
}

std::string header_seed() {
    RpmHeader header;
    header.add(RpmTag::name, RpmHeader::string, "saxpy");
    header.add(RpmTag::build_time, RpmHeader::int32, 1'700'000'000);
    for (const char* name : {"a", "b"}) header.add(RpmTag::changelog_names, RpmHeader::strings, name);
    return header.bytes(RpmTag::signature_region);
}

}  // namespace

const std::map<std::string, FuzzedParser>& fuzzed_parsers() {
    static const std::map<std::string, FuzzedParser> parsers{
        {"expression",
         {parse_template,
          {"a ${{ !(matrix.os == 'it''s') && rocm >= '5.2' || format('{0}{{', join(gpu, ',')) }}",
           "${{ contains(a, 1) }}${{ startsWith(a, b\r) }}"}}},
        {"version", {parse_version, {"v1.4.0-rc1", "1.4.post2.dev3", "2.0beta.4"}}},
        {"relation",
         {[](std::string_view input) { std::ignore = deb_spelling(input) + rpm_spelling(input); },
          {"a (>= 1:2~) | b", "libx.so.1()(64bit)"}}},
        {"rpm-header", {parse_rpm_header, {header_seed()}}},
        {"offload-bundle", {offload_bundle_targets, bundle_seeds()}},
        {"recipe",
         {parse_recipe,
          {"name: &a t\nbuild: {env: &e {A: *a}, run: '${{ cell }}'}\nchecks:\n  - if: !tag\n    env: {<<: *e}\n    "
           "run: |\n      x\n"}}}};
    return parsers;
}

void try_parser(const FuzzedParser& parser, std::string_view input) {
    try {
        parser.parse(input);
    } catch (const Error& refusal) {
        std::ignore = refusal.render();
    }
}

}  // namespace slipway::test
