// Real devices, and cases prepared on them, for the tests.
#pragma once

#include <string>

#include "fixtures/harness/cases.hpp"

namespace assay::test {

/// The back end's default device, opened once; null if it has none.
Device* default_device(const std::string& backend);

/// The device's own shape of kernels, and no overrides.
Tuning natural_tuning(const Device& device);

/// The trial of the first case that the filter and the axes select, at tiny sizes.
Trial prepare_case(Device& device, const std::string& filter,
                   const std::map<std::string, std::vector<std::string>>& axes = {});

}  // namespace assay::test
