#include "elf/rocm_libraries.hpp"

#include "support/text.hpp"

namespace slipway {

bool is_rocm_library(const std::string& soname) {
    // Listed one by one, because "libroc*" would take in RocksDB.
    static const Strings stems = words(
        "amdhip64 amdocl64 amd_comgr amd_smi hsa-runtime64 hsakmt hsa-amd-aqlprofile hiprtc hiprtc-builtins hipblas "
        "hipblaslt hipfft hipfftw hiprand hipsolver hipsparse hipsparselt hiptensor rccl MIOpen migraphx migraphx_c "
        "rocalution rocblas rocfft rocrand rocsolver rocsparse rocdecode rocjpeg rocroller rocm-core rocm-dbgapi "
        "rocm_smi64 rocprofiler64 rocprofiler64v2 rocprofiler-register rocprofiler-sdk rocprofiler-sdk-roctx "
        "roctracer64 roctx64");
    const std::size_t end = soname.find(".so");
    return soname.starts_with("lib") && end != std::string::npos && has(stems, soname.substr(3, end - 3));
}

bool soname_matches(const std::string& pattern, const std::string& soname) {
    return glob_match(pattern, soname) || glob_match(pattern + ".*", soname);
}

}  // namespace slipway
