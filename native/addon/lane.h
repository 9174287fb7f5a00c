// One lane as the server holds it: the shared memory, the files that runs read and write, and the launcher's process.
#pragma once
#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <sys/types.h>
#include <thread>
#include <vector>

#include "channel.h"

namespace ordeal {

class Descriptor {
  public:
    // Throws, naming the call, if `fd` is its failure.
    Descriptor(int fd, const char *call);
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;
    ~Descriptor();
    operator int() const { return fd_; }

  private:
    int fd_;
};

struct LaneOptions {
    std::vector<std::string> command, environment;
    std::string_view input, setup;
    std::string preload; // empty unless the program is prebuilt
};

class Lane {
  public:
    static constexpr int JOB_DONE = -1;
    // Called on another thread: with JOB_DONE after each job, and last with the launcher's wait status.
    using Listener = std::function<void(int)>;

    Lane(const LaneOptions &options, Listener listener);
    ~Lane();

    channel &shared() { return *channel_; }
    pid_t pid() const { return pid_; }
    void submit(std::string_view job);
    // The records not yet taken. Once the job is over, those that their writer never finished are left out.
    std::string takeEvents(bool jobIsOver);
    std::string takeSupervisorReport();
    std::string errorOutput() const;
    // Drops the later part of a long output, so that a loop which prints meets the timeout before the limit on files.
    void trimOutput() const;
    // Ends the launcher, which ends everything below it.
    void stop();

  private:
    void spawn(const LaneOptions &options, int doorbell);
    void listen(const Listener &listener);

    Descriptor memory_, stdout_, stderr_, report_;
    channel *channel_ = nullptr;
    int doorbell_ = -1, process_ = -1;
    pid_t pid_ = 0;
    uint32_t logTaken_ = 0;
    off_t reportTaken_ = 0;
    std::thread listener_;
};

} // namespace ordeal
