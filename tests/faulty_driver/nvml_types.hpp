// What the two imitations of NVML need of its header, which toolkits may lack.
#pragma once

using Wide = unsigned long long;

constexpr int not_supported = 3;
constexpr int too_short = 7;
constexpr int timed_out = 10;
constexpr int is_lost = 15;

struct Field {
  unsigned id, scope;
  long long time_stamp, latency;
  int type, status;
  Wide value;
};
