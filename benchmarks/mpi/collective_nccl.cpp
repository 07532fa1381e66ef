// The collectives through NCCL, between the devices' memories.
#include <fmt/format.h>
#include <nccl.h>

#include <cstdlib>

#include "benchmarks/mpi/collective.hpp"
#include "fixtures/cuda/device.hpp"
#include "fixtures/device/shared_library.hpp"

namespace assay::mpi::collective {

const SharedLibrary& nccl() {
  static const SharedLibrary loaded = SharedLibrary::required(
      "libnccl.so.2", "install NCCL, or name its folder in LD_LIBRARY_PATH");
  return loaded;
}

void require_nccl(ncclResult_t status, std::string_view action) {
  if (status == ncclSuccess) return;
  throw DriverError(fmt::format("NCCL failed {}: {}. {}", action,
                                ASSAY_LOADED(nccl, ncclGetErrorString)(status),
                                ASSAY_LOADED(nccl, ncclGetLastError)(nullptr)));
}

class NcclCommunicator : public NonCopyable {
 public:
  NcclCommunicator(SharedChannel channel, Device& device)
      : channel_(std::move(channel)), device_(&device) {
    const auto id = std::make_shared<ncclUniqueId>();
    if (channel_->rank() == 0)
      require_nccl(ASSAY_LOADED(nccl, ncclGetUniqueId)(id.get()), "to start");
    channel_
        ->start(id,
                [&](MPI_Comm all, MPI_Request* request) {
                  MPI_Ibcast(id.get(), sizeof *id, MPI_BYTE, 0, all, request);
                })
        .wait();
    cuda::CudaDevice::of(device);
    channel_->barrier();  // from here on, NCCL would wait for ever for a rank that has left
    require_nccl(
        ASSAY_LOADED(nccl, ncclCommInitRank)(&handle_, channel_->size(), *id, channel_->rank()),
        "to join");
  }
  ~NcclCommunicator() override {
    if (handle_ != nullptr) abort_(handle_);
  }

  void carry_out(const std::vector<Call>& calls) {
    auto* const stream = cuda::CudaDevice::of(*device_).stream();
    try {
      for (const Call& call : calls) require_nccl(enqueue(call, stream), "to queue a collective");
      channel_->wait_until([&] { return is_idle(stream); }, host_seconds() + 1);
    } catch (...) {
      abort_(std::exchange(handle_, nullptr));  // or its kernels would hold the stream
      throw;
    }
  }

 private:
  ncclResult_t enqueue(const Call& call, cudaStream_t stream) const {
    const auto* const in = static_cast<const f32*>(call.in.data);
    auto* const out = static_cast<f32*>(call.out.data);
    switch (call.operation) {
      case Operation::allreduce:
        return ASSAY_LOADED(nccl, ncclAllReduce)(in, out, call.count, ncclFloat, ncclSum, handle_,
                                                 stream);
      case Operation::allgather:
        return ASSAY_LOADED(nccl, ncclAllGather)(in, out, call.count, ncclFloat, handle_, stream);
      case Operation::reduce_scatter:
        return ASSAY_LOADED(nccl, ncclReduceScatter)(in, out, call.count, ncclFloat, ncclSum,
                                                     handle_, stream);
      case Operation::broadcast:
        return ASSAY_LOADED(nccl, ncclBroadcast)(in, out, call.count, ncclFloat, 0, handle_,
                                                 stream);
      case Operation::alltoall:
        break;
    }
    ASSAY_LOADED(nccl, ncclGroupStart)();  // its end reports what went wrong in between
    for (int rank = 0; rank < channel_->size(); ++rank) {
      ASSAY_LOADED(nccl, ncclSend)
      (in + rank * call.count, call.count, ncclFloat, rank, handle_, stream);
      ASSAY_LOADED(nccl, ncclRecv)
      (out + rank * call.count, call.count, ncclFloat, rank, handle_, stream);
    }
    return ASSAY_LOADED(nccl, ncclGroupEnd)();
  }

  bool is_idle(cudaStream_t stream) const {
    const cudaError_t status = cudaStreamQuery(stream);
    if (status != cudaErrorNotReady) cuda::require(status, "running a collective");
    ncclResult_t network = ncclSuccess;
    ASSAY_LOADED(nccl, ncclCommGetAsyncError)(handle_, &network);
    require_nccl(network, "in a collective");
    return status == cudaSuccess;
  }

  SharedChannel channel_;
  Device* device_;
  decltype(&ncclCommAbort) abort_ = ASSAY_LOADED(nccl, ncclCommAbort);
  ncclComm_t handle_ = nullptr;
};

Library open_nccl(Setup& s) {
  const SharedChannel& channel = s.channel();
  const bool is_shared = std::ranges::max(channel->locations(), {}, &Location::sharers).sharers > 1;
  // NCCL admits two ranks to one card only if it takes them to be on different hosts.
  if (is_shared)
    setenv("NCCL_HOSTID", fmt::format("{}-{}", host_name(), channel->rank()).c_str(), 0);
  int version = 0;
  require_nccl(ASSAY_LOADED(nccl, ncclGetVersion)(&version), "to tell its version");
  return {std::bind_front(&NcclCommunicator::carry_out,
                          std::make_shared<NcclCommunicator>(channel, s.device())),
          true,
          fmt::format("; NCCL {}.{}.{}{}", version / 10000, version / 100 % 100, version % 100,
                      is_shared ? ", with each rank as a host" : "")};
}

ASSAY_WORKLOADS { declare_all("nccl", "cuda", open_nccl); }

}  // namespace assay::mpi::collective
