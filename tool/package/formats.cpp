#include "package/formats.hpp"

namespace slipway {

// The switch has no default, so a format without a row does not compile.
FormatHandler handler_of(Format format) {
    switch (format) {
        case Format::deb: return {prepare_deb, is_deb_file, read_deb, relabel_deb};
        case Format::rpm: return {prepare_rpm, is_rpm_file, read_rpm, relabel_rpm};
        case Format::stgz: return {prepare_stgz, is_stgz_file, read_stgz, relabel_stgz};
        case Format::wheel: return {prepare_wheel, is_wheel_file, read_wheel, relabel_wheel};
        case Format::archive: return {prepare_archive, is_archive_file, read_archive, copy_package};
        // Its backend makes it, and it is read as the archive that it is. Nothing in it tells it from a source tarball.
        case Format::sdist: return {nullptr, is_archive_file, read_archive, relabel_sdist};
    }
    throw_unsupported(format, "writer or reader");
}

}  // namespace slipway
