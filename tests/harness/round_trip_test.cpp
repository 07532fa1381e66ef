// Seeded properties of the tuning file and of the workers' messages: what is written is read back,
// and what is damaged is refused or read, but never crashes.
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmath>
#include <random>

#include "analysis/json/writer.hpp"
#include "base/errors.hpp"
#include "harness/cli/tuning_file.hpp"
#include "harness/ranks/message.hpp"
#include "harness/worker/protocol.hpp"
#include "tests/support/process.hpp"

namespace assay::test::round_trip {

class Seeded : public testing::Test {
 protected:
  std::string text(unsigned alphabet) {
    std::string drawn(draw_() % 20, ' ');
    for (char& letter : drawn) letter = static_cast<char>(draw_() % alphabet);
    return drawn;
  }
  KnobValues knobs() {
    KnobValues drawn;
    for (auto left = draw_() % 5; left > 0; --left) drawn[text(128)] = 1 + draw_() % 1000;
    return drawn;
  }
  std::string damaged(std::string bytes) {
    if (draw_() % 4 == 0) return bytes.substr(0, draw_() % bytes.size());
    bytes[draw_() % bytes.size()] = static_cast<char>(draw_());
    return bytes;
  }

  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): a failure must come again
  std::mt19937_64 draw_{1};
};

TEST_F(Seeded, TuningFilesReadBackAndDamagedOnesAreUsageErrors) {
  const ScratchFolder folder;
  const std::string path = folder / "t.json";
  std::size_t refused = 0;
  for (int round = 0; round < 200; ++round) {
    const std::string name = "cuda/" + text(128);
    const TuningFile written{{{"cuda", {text(128), text(128), text(128)}}},
                             {{name, {{draw_() % 2 == 0, knobs()}, 1.25, draw_() % 2 == 0}}}};
    write_tuning_file(path, written);
    const TuningFile read = read_tuning_file(path);
    EXPECT_EQ(read.devices.at("cuda").device, written.devices.at("cuda").device);
    EXPECT_EQ(read.cases.at(name).tuning.overrides, written.cases.at(name).tuning.overrides);
    EXPECT_EQ(read.cases.at(name).tuning.for_cpu, written.cases.at(name).tuning.for_cpu);
    EXPECT_EQ(read.cases.at(name).is_confirmed, written.cases.at(name).is_confirmed);

    write_file(path, damaged(read_file(path)));
    try {
      read_tuning_file(path);
    } catch (const UsageError& error) {
      EXPECT_CONTAINS(error.what(), path);
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(TuningFiles, TakeAWholeNumberWithAPointAndNameWhatIsWrongWithOthers) {
  const ScratchFolder folder;
  const auto rows_read = [&](const std::string& format, const std::string& rows) -> std::string {
    write_file(folder / "t.json",
               R"({"devices": {"cuda": {"device": "", "driver": "", "kernel_hash": ""}},
                   "cases": {"cuda/a": {"shape": "gpu", "knobs": {"rows": )" +
                   rows + R"(}}}, "assay_tuning": )" + format + "}");
    try {
      const TuningFile file = read_tuning_file(folder / "t.json");
      return std::to_string(file.cases.at("cuda/a").tuning.overrides.at("rows"));
    } catch (const UsageError& error) {
      return error.what();
    }
  };
  EXPECT_EQ(rows_read("1.0", "4.0"), "4");
  for (const char* rows : {"4.5", "0", "-4", "1e30", "null"}) {
    EXPECT_CONTAINS(rows_read("1", rows), "rows is not a whole number above zero");
  }
  EXPECT_CONTAINS(rows_read("2", "4"), "another release");
  EXPECT_CONTAINS(rows_read(R"("1")", "4"), "must be number, but is string");
}

/// Calls `send` with one end of a socket, closes that, and calls `receive` with the other.
template <class Send, class Receive>
auto through_socket(Send send, Receive receive) {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  send(ends[0]);
  close(ends[0]);
  auto received = receive(ends[1]);
  close(ends[1]);
  return received;
}

template <class Message>
std::string bytes_of_message(const Message& message) {
  return through_socket([&](int end) { send_message(end, message); },
                        [](int end) {
                          std::string bytes(1 << 16, '\0');
                          bytes.resize(read(end, bytes.data(), bytes.size()));
                          return bytes;
                        });
}

template <class Message>
std::optional<Message> message_of(const std::string& bytes) {
  return through_socket([&](int end) { return write(end, bytes.data(), bytes.size()); },
                        receive_message<Message>);
}

TEST_F(Seeded, MessagesKeepAnyBytesAndNumbersAndDamagedOnesDoNoHarm) {
  std::size_t refused = 0;
  for (int round = 0; round < 300; ++round) {
    const CaseSpec request{
        .family = text(256), .point = {draw_()}, .tuning = {.overrides = knobs()}};
    const Request sent = request::Prepare{request};
    const CaseSpec asked =
        std::get<request::Prepare>(message_of<Request>(bytes_of_message(sent)).value_or(Request()))
            .which;
    EXPECT_EQ(asked.family, request.family);
    EXPECT_EQ(asked.point, request.point);
    EXPECT_EQ(asked.tuning.overrides, request.tuning.overrides);

    const Reply reply{.failure = {text(256)}, .answer = Elapsed{NAN, std::ldexp(1.1, round - 150)}};
    const std::string bytes = bytes_of_message(reply);
    const Reply heard = message_of<Reply>(bytes).value_or(Reply());
    EXPECT_EQ(heard.failure.message, reply.failure.message);
    EXPECT_TRUE(std::isnan(heard.as<Elapsed>().seconds));
    EXPECT_EQ(heard.as<Elapsed>().host_seconds, reply.as<Elapsed>().host_seconds);

    EXPECT_FALSE(message_of<Reply>(bytes.substr(0, draw_() % bytes.size())));
    refused += message_of<Reply>(damaged(bytes)) ? 0 : 1;
  }
  EXPECT_GT(refused, 150);
}

TEST(Message, BetweenRanksLosesNothing) {
  const Result sent{.name = std::string("a\0\xff", 3),
                    .outcome = Outcome::failed,
                    .cpu_time_ns = INFINITY,
                    .numbers = {{"broken", NAN}},
                    .texts = {{"role", "stress"}},
                    .rank_times = {1500, 0, 2.5},
                    .rank_messages = {{1, "hot"}},
                    .rank_causes = {{1, Cause::hang}},
                    .rank_numbers = {{"rank_errors", {0, NAN, 3}}}};
  const std::string bytes = encode(sent);
  const auto row = decode<Result>(bytes);
  EXPECT_EQ(ResultWriter().rows({row}), ResultWriter().rows({sent}));
  EXPECT_EQ(row.name, sent.name);
  EXPECT_EQ(row.cpu_time_ns, INFINITY);
  EXPECT_ANY_THROW(decode<Result>(bytes.substr(0, bytes.size() - 1)));
}

}  // namespace assay::test::round_trip
