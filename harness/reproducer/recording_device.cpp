#include "harness/reproducer/recording_device.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace assay::reproducer {
namespace {

struct NamedMemory final : Memory {
  std::string name;
  std::size_t bytes = 0;
};

struct NamedEntry final : Entry {
  std::string name;
};

const NamedMemory& named(const Memory& memory) { return dynamic_cast<const NamedMemory&>(memory); }

std::string place_of(Region region) {
  return fmt::format("{}, {}", named(*region.memory).name, region.offset);
}

std::string dim(const std::array<std::size_t, 3>& size) {
  return fmt::format("dim({}, {}, {})", size[0], size[1], size[2]);
}

std::string_view as_text(const void* data, std::size_t bytes) {
  return {static_cast<const char*>(data), bytes};
}

/// Ends a check at the point where it needs a real output.
struct OutputNeeded : std::exception {};

}  // namespace

/// It gets a variable only if something waits for it, so that equal statements stay equal.
struct RecordingDevice::RecordedEvent final : Event {
  explicit RecordedEvent(RecordingDevice& owner)
      : device(&owner), statements(owner.statements_), position(statements->size() - 1) {}

  const std::string& variable() const {
    if (!name.empty()) return name;
    name = device->script_.declare("Event", "event");
    (*statements)[position].insert(0, name + " = ");
    return name;
  }
  void wait() const override {
    device->statements_->push_back(fmt::format("host_waits_for({});", variable()));
  }

  RecordingDevice* device;
  Statements* statements;
  std::size_t position;
  mutable std::string name;
};

class RecordingDevice::RecordingQueue final : public Queue {
 public:
  RecordingQueue(RecordingDevice& device, std::size_t index) : device_(&device), index_(index) {}

  void launch(const Entry& entry, const Grid& grid, std::span<const Argument> args) override {
    std::vector<std::string> values;
    for (const Argument& arg : args) {
      values.push_back(arg.memory != nullptr ? "mem(" + named(*arg.memory).name + ")"
                                             : scalar_argument(arg));
    }
    add("LAUNCH",
        fmt::format(", {}, {}, {},\n         {}", dynamic_cast<const NamedEntry&>(entry).name,
                    dim(grid.groups), dim(grid.group), join(values, ", ")));
  }
  void copy(Region to, Region from) override {
    add("copy_buffer", fmt::format(", {}, {}, {}", place_of(to), place_of(from), from.bytes));
  }
  void fill(Region to, std::uint8_t byte) override {
    add("fill_buffer", fmt::format(", {}, {}, {}", place_of(to), to.bytes,
                                   byte == poison_byte ? "POISON" : std::to_string(byte)));
  }
  void upload(Region to, const void* from) override { device_->upload(index_, to, from); }
  void download(void* to, Region from) override { device_->download(index_, to, from); }
  std::shared_ptr<Event> mark() override {
    add("mark", "");
    return std::make_shared<RecordedEvent>(*device_);
  }
  void wait_for(const Event& event) override {
    add("queue_waits_for", ", " + dynamic_cast<const RecordedEvent&>(event).variable());
  }
  void finish() override { device_->wait(index_); }

 private:
  void add(const char* function, const std::string& arguments) {
    device_->statements_->push_back(fmt::format("{}({}{});", function, index_, arguments));
  }

  RecordingDevice* device_;
  std::size_t index_;
};

class RecordingDevice::RecordedProgram final : public Program {
 public:
  RecordedProgram(RecordingDevice& device, std::string name)
      : device_(&device), name_(std::move(name)) {}

  Kernel kernel(const std::string& name) const override {
    auto& entry = entries_[name];
    if (!entry) {
      Script& script = device_->script_;
      entry = std::make_shared<NamedEntry>();
      entry->name = script.declare("Kernel", "kernel_" + lasting_kernel_name(name), false);
      script.set_up.push_back(
          fmt::format("{} = create_kernel({}, {});", entry->name, name_, c_string(name)));
    }
    return {entry, device_->queue()};
  }

 private:
  RecordingDevice* device_;
  std::string name_;
  mutable std::map<std::string, std::shared_ptr<NamedEntry>> entries_;
};

bool RecordingDevice::HostArray::contains(const void* data, std::size_t size) const {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(data) - reinterpret_cast<std::uintptr_t>(start);
  return offset <= bytes && size <= bytes - offset;
}

std::string RecordingDevice::HostArray::address(const void* data) const {
  return data == start ? name
                       : fmt::format("{} + {}", name, static_cast<const std::byte*>(data) - start);
}

RecordingDevice::RecordingDevice(const DeviceInfo& info, const DeviceSettings& settings,
                                 DataFolder& folder, std::vector<std::size_t> suspects)
    : DryDevice(info, settings), folder_(&folder), suspects_(std::move(suspects)) {
  staging();
  host_arrays_.clear();  // replay.h has its own
}

// Whenever they are made, buffers, programs and kernels go into the set-up, which runs only once.
std::unique_ptr<Memory> RecordingDevice::create_memory(std::size_t bytes) {
  auto memory = std::make_unique<NamedMemory>();
  memory->name = script_.declare("Buffer", "buffer");
  memory->bytes = bytes;
  script_.set_up.push_back(fmt::format("{} = create_buffer({});", memory->name, bytes));
  return memory;
}

std::shared_ptr<Memory> RecordingDevice::create_image(std::size_t width,
                                                      std::span<const float> texels) {
  const auto image = std::make_shared<NamedMemory>();
  image->name = script_.declare("Buffer", "image");
  const std::string file = folder_->new_name(image->name, "in");
  folder_->append(file, as_text(texels.data(), texels.size_bytes()));
  script_.set_up.push_back(fmt::format("{} = create_image({}, {}, {});", image->name, width,
                                       texels.size() / 4 / width, c_string(file)));
  return image;
}

std::shared_ptr<std::byte> RecordingDevice::allocate_pinned(std::size_t bytes) {
  auto memory = allocate_pageable(bytes);
  host_arrays_.push_back({memory.get(), bytes, memory});
  return memory;
}

std::unique_ptr<Queue> RecordingDevice::create_queue() {
  return std::make_unique<RecordingQueue>(*this, queue_count_++);
}

ProgramSource RecordingDevice::for_sm90a(ProgramSource source) const {
  if (!info().traits().rewrites_for_sm90a) return Device::for_sm90a(source);
  throw std::runtime_error(
      "its kernel is rewritten from the driver's own PTX, which --keep-code keeps");
}

std::unique_ptr<Program> RecordingDevice::build(const ProgramSource& source) {
  const std::string name = script_.declare("Program", "program");
  if (source.binary.empty()) {
    if (!folder_->has(source.file)) folder_->append(source.file, source.text);
    std::string lines = fmt::format("{} = build({},", name, c_string(source.file));
    for (const auto& option : source.options) {
      const bool is_full = lines.size() - (lines.rfind('\n') + 1) + option.size() > 90;
      lines += (is_full ? "\n      " : " ") + c_string(option) + ",";
    }
    script_.set_up.push_back(lines + " NULL);");
  } else {
    const std::string file = folder_->new_name(name, "bin");
    folder_->append(file, source.binary);
    script_.set_up.push_back(fmt::format("{} = load_binary({});", name, c_string(file)));
  }
  return std::make_unique<RecordedProgram>(*this, name);
}

void RecordingDevice::declare(HostArray& array) {
  array.name = script_.declare("char*", "host");
  script_.set_up.push_back(
      fmt::format("{} = {}({});", array.name, array.pinned ? "pinned" : "pageable", array.bytes));
}

void RecordingDevice::upload(std::size_t queue, Region to, const void* from) {
  const std::string_view bytes = as_text(from, to.bytes);
  if (from == staging() && queue == 0) return upload_staged(to, bytes);
  // The host may have changed an array since its contents were stored, or reused its address.
  auto array = std::find_if(host_arrays_.begin(), host_arrays_.end(), [&](const HostArray& one) {
    if (!one.contains(from, to.bytes)) return false;
    if (one.file.empty()) return one.pinned != nullptr;
    return folder_->holds(one.file, static_cast<const std::byte*>(from) - one.start, bytes);
  });
  if (array == host_arrays_.end()) {
    array = host_arrays_.insert(array, {static_cast<const std::byte*>(from), to.bytes});
  }
  if (array->name.empty()) {
    declare(*array);
    array->file = folder_->new_name(array->name, "in");
    folder_->append(array->file, as_text(array->start, array->bytes));
    script_.set_up.push_back(
        fmt::format("load({}, {}, {});", array->name, array->bytes, c_string(array->file)));
  }
  statements_->push_back(fmt::format("write_buffer({}, {}, {}, {});", queue, place_of(to), to.bytes,
                                     array->address(from)));
}

void RecordingDevice::upload_staged(Region to, std::string_view bytes) {
  const bool follows = !statements_->empty() && statements_->back() == staged_.statement &&
                       to.memory == staged_.region.memory &&
                       to.offset == staged_.region.offset + staged_.region.bytes;
  if (follows) {
    staged_.region.bytes += to.bytes;
    statements_->pop_back();
  } else {
    staged_ = {to, folder_->new_name(named(*to.memory).name, "in")};
  }
  folder_->append(staged_.file, bytes);
  staged_.statement = fmt::format("write_from_file({}, {}, {});", place_of(staged_.region),
                                  staged_.region.bytes, c_string(staged_.file));
  statements_->push_back(staged_.statement);
}

void RecordingDevice::download(std::size_t queue, void* to, Region from) {
  if (statements_ == &script_.check) {
    if (from.memory != wholly_sampled_) save(*from.memory);
    throw OutputNeeded();
  }
  lacks_data_ = lacks_data_ || statements_ != &script_.run;
  auto array = std::find_if(host_arrays_.begin(), host_arrays_.end(), [&](const HostArray& one) {
    return one.contains(to, from.bytes) && (one.pinned || one.is_output);
  });
  if (array == host_arrays_.end()) {
    array = host_arrays_.insert(array, {static_cast<const std::byte*>(to), from.bytes});
  }
  if (array->name.empty()) declare(*array);
  array->is_output = true;
  statements_->push_back(fmt::format("read_buffer({}, {}, {}, {});", queue, place_of(from),
                                     from.bytes, array->address(to)));
}

void RecordingDevice::wait(std::size_t queue) {
  const std::string statement = fmt::format("finish({});", queue);
  const std::string last = statements_->empty() ? "" : statements_->back();
  const bool is_idle = last == statement || (queue == 0 && last.starts_with("write_from_file"));
  if (!is_idle) statements_->push_back(statement);
}

bool RecordingDevice::judge(const std::string& place, const Expectation& expectation,
                            Coverage coverage) {
  const std::string type = scalar_name(expectation.scalar, expectation.element_bytes);
  if (type.empty() || lacks_data_) return false;
  if (expectation.count == 0) return true;
  const std::string file = folder_->new_name(expectation.array, "expected");
  folder_->append(file, expected_values_file(expectation, coverage, suspects_));
  script_.check.push_back(fmt::format("expect({}, {}, {}, of_{}(), {});",
                                      c_string(expectation.array), place, expectation.count, type,
                                      c_string(file)));
  script_.judged.emplace_back(expectation.array);
  return true;
}

void RecordingDevice::expect_on_device(const Memory& memory, const Expectation& expectation) {
  if (!judge(named(memory).name + ", NULL", expectation, Coverage::all)) save(memory);
}

void RecordingDevice::sample(const Memory& memory, const Expectation& expectation) {
  const bool is_judged = judge(named(memory).name + ", NULL", expectation, Coverage::samples);
  if (is_judged && expectation.count <= most_stored_values) wholly_sampled_ = &memory;
}

void RecordingDevice::expect_on_host(const void* data, const Expectation& expectation) {
  for (HostArray& array : host_arrays_) {
    if (!array.is_output || !array.contains(data, expectation.count * expectation.element_bytes))
      continue;
    array.is_judged = judge("NULL, " + array.address(data), expectation, Coverage::all);
    if (array.is_judged) return;
  }
  script_.judges_all = false;
}

void RecordingDevice::save(const Memory& memory) {
  save(named(memory).name, named(memory).name + ", NULL", named(memory).bytes);
}

void RecordingDevice::save(const std::string& name, const std::string& place, std::size_t bytes) {
  script_.judges_all = false;
  const std::string file = name + ".out";
  if (std::count(script_.saved.begin(), script_.saved.end(), file) > 0) return;
  script_.saved.push_back(file);
  script_.check.push_back(fmt::format("save({}, {}, {});", place, bytes, c_string(file)));
}

void RecordingDevice::record_check(const Trial& trial) {
  CheckRecorder::current() = this;
  std::exception_ptr failure;
  try {
    trial.check();
  } catch (const OutputNeeded&) {
    script_.judges_all = script_.judges_all && trial.offload.outputs.size() <= 1;
  } catch (const WrongAnswer&) {  // it has looked at host memory by itself
    script_.judges_all = false;
  } catch (...) {
    failure = std::current_exception();
  }
  CheckRecorder::current() = nullptr;
  if (failure) std::rethrow_exception(failure);

  if (script_.judges_all && !script_.judged.empty()) return;
  script_.judges_all = false;
  for (const Region& output : trial.offload.outputs) save(*output.memory);
  for (const HostArray& array : host_arrays_) {
    if (array.is_output && !array.is_judged) save(array.name, "NULL, " + array.name, array.bytes);
  }
}

Script RecordingDevice::record(const Trial& trial) {
  statements_ = &script_.reset;
  trial.reset();
  finish();
  statements_ = &script_.run;
  trial.run();
  finish();
  for (const HostArray& array : host_arrays_) {
    if (!array.is_output || !array.file.empty()) continue;
    script_.reset.push_back(fmt::format("memset({}, POISON, {});", array.name, array.bytes));
  }
  statements_ = &script_.check;
  record_check(trial);
  return script_;
}

}  // namespace assay::reproducer
