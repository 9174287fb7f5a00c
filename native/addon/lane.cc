#include "lane.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <deque>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

namespace ordeal {
namespace {

// Old kernel headers lack these; the numbers are the same on every architecture.
constexpr long PIDFD_SEND_SIGNAL = 424, PIDFD_OPEN = 434;

[[noreturn]] void fail(const char *call, int error = errno) {
    throw std::system_error(error, std::generic_category(), call);
}

int memoryFile(const char *name, int statusFlags = 0) {
    int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0) fcntl(fd, F_SETFL, statusFlags);
    return fd;
}

// Sealed, so that no run changes what the next one reads.
int sealedInput(std::string_view input) {
    Descriptor file(memoryFile("stdin"), "memfd_create");
    while (!input.empty()) {
        ssize_t written = write(file, input.data(), input.size());
        if (written < 0) fail("write");
        input.remove_prefix(static_cast<size_t>(written));
    }
    fcntl(file, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK);
    return open(("/proc/self/fd/" + std::to_string(file)).c_str(), O_RDONLY | O_CLOEXEC);
}

std::string readFrom(int fd, off_t start, off_t limit) {
    std::string bytes(static_cast<size_t>(std::clamp<off_t>(lseek(fd, 0, SEEK_END) - start, 0, limit)), '\0');
    bytes.resize(static_cast<size_t>(std::max<ssize_t>(pread(fd, bytes.data(), bytes.size(), start), 0)));
    return bytes;
}

std::vector<char *> pointersTo(const std::vector<std::string> &words) {
    std::vector<char *> pointers(words.size() + 1);
    std::transform(words.begin(), words.end(), pointers.begin(),
                   [](const auto &word) { return const_cast<char *>(word.c_str()); });
    return pointers;
}

} // namespace

Descriptor::Descriptor(int fd, const char *call) : fd_(fd) {
    if (fd < 0) fail(call);
}

Descriptor::~Descriptor() { close(fd_); }

Lane::Lane(const LaneOptions &options, Listener listener)
    : memory_(memoryFile("ordeal"), "memfd_create"), stdout_(memoryFile("stdout", O_APPEND), "memfd_create"),
      stderr_(memoryFile("stderr", O_APPEND), "memfd_create"), report_(memoryFile("report", O_APPEND), "memfd_create") {
    if (options.setup.size() >= SETUP_BYTES) throw std::length_error("the lane's set-up is too long");
    if (ftruncate(memory_, sizeof *channel_) < 0) fail("ftruncate");
    fcntl(memory_, F_ADD_SEALS, F_SEAL_SHRINK);
    void *address = mmap(nullptr, sizeof *channel_, PROT_READ | PROT_WRITE, MAP_SHARED, memory_, 0);
    if (address == MAP_FAILED) fail("mmap");
    channel_ = static_cast<channel *>(address);
    channel_->magic = CHANNEL_MAGIC;
    channel_->prebuilt = !options.preload.empty();
    options.setup.copy(channel_->setup, SETUP_BYTES);
    try {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) fail("socketpair");
        doorbell_ = ends[0];
        spawn(options, Descriptor(ends[1], "socketpair"));
    } catch (...) {
        close(doorbell_);
        munmap(channel_, sizeof *channel_);
        throw;
    }
    listener_ = std::thread([this, listener = std::move(listener)] { listen(listener); });
}

void Lane::spawn(const LaneOptions &options, int doorbell) {
    Descriptor input(sealedInput(options.input), "open");
    Descriptor preload(open(options.preload.empty() ? "/dev/null" : options.preload.c_str(), O_RDONLY | O_CLOEXEC),
                       "open");
    const std::pair<int, int> inherited[] = {{input, STDIN_FILENO}, {stdout_, STDOUT_FILENO}, {stderr_, STDERR_FILENO},
                                             {memory_, FD_CHANNEL}, {doorbell, FD_DOORBELL},  {stdout_, FD_STDOUT},
                                             {stderr_, FD_STDERR},  {preload, FD_PRELOAD},    {report_, FD_REPORT}};
    std::deque<Descriptor> moved;
    // A source among the target numbers could be overwritten before its turn. Others stay, since a high number makes
    // the kernel enlarge this process's table, which is slow.
    auto safe = [&moved](int fd) -> int {
        if (fd > STDERR_FILENO && (fd < FD_CHANNEL || fd > FD_REPORT)) return fd;
        return moved.emplace_back(fcntl(fd, F_DUPFD_CLOEXEC, FD_REPORT + 1), "fcntl");
    };
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (auto [from, to] : inherited) posix_spawn_file_actions_adddup2(&actions, safe(from), to);
    // Node ignores SIGPIPE; and a session of its own keeps the program from the terminal.
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
    int error = posix_spawn(&pid_, options.command.at(0).c_str(), &actions, &attributes,
                            pointersTo(options.command).data(), pointersTo(options.environment).data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error) fail("posix_spawn", error);
    process_ = static_cast<int>(syscall(PIDFD_OPEN, pid_, 0));
}

// The doorbell closes when the launcher and all below it have gone; the pidfd tells even if the launcher was killed.
void Lane::listen(const Listener &listener) {
    pollfd watched[] = {{doorbell_, POLLIN, 0}, {process_, POLLIN, 0}};
    for (char bell; poll(watched, 2, -1) > 0 || errno == EINTR;) {
        if (watched[0].revents && read(doorbell_, &bell, 1) == 1)
            listener(JOB_DONE);
        else if (watched[0].revents || watched[1].revents)
            break;
    }
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    listener(status);
}

Lane::~Lane() {
    stop();
    listener_.join();
    close(doorbell_);
    close(process_);
    munmap(channel_, sizeof *channel_);
}

void Lane::stop() {
    if (process_ >= 0)
        syscall(PIDFD_SEND_SIGNAL, process_, SIGTERM, nullptr, 0);
    else if (waitid(P_PID, static_cast<id_t>(pid_), nullptr, WEXITED | WNOHANG | WNOWAIT) == 0)
        kill(pid_, SIGTERM);
}

void Lane::submit(std::string_view job) {
    if (job.size() > JOB_BYTES) throw std::length_error("the job is too long");
    // Before the first job, the runtime may already be announcing its modules.
    if (logTaken_ > 0) {
        std::memset(channel_->log, 0, std::min<size_t>(std::max(logTaken_, channel_->log_used.load()), LOG_BYTES));
        channel_->log_used = logTaken_ = 0;
    }
    channel_->end_sweep = false;
    job.copy(channel_->job, JOB_BYTES);
    send(doorbell_, "", 1, MSG_NOSIGNAL);
}

std::string Lane::takeEvents(bool jobIsOver) {
    std::string events;
    while (logTaken_ + sizeof(event_header) <= LOG_BYTES) {
        const auto *header = reinterpret_cast<const event_header *>(channel_->log + logTaken_);
        uint32_t size = header->size;
        if (!size) break;
        if (size % 8 || size > LOG_BYTES - logTaken_) {
            channel_->overflowed = true;
            break;
        }
        if (header->type)
            events.append(channel_->log + logTaken_, size);
        else if (!jobIsOver)
            break;
        logTaken_ += size;
    }
    return events;
}

std::string Lane::takeSupervisorReport() {
    std::string bytes = readFrom(report_, reportTaken_, JOB_BYTES);
    reportTaken_ += static_cast<off_t>(bytes.size());
    return bytes;
}

std::string Lane::errorOutput() const { return readFrom(stderr_, 0, SETUP_BYTES); }

void Lane::trimOutput() const {
    constexpr off_t KEPT_BYTES = off_t{256} << 20;
    for (int fd : {int{stdout_}, int{stderr_}})
        if (lseek(fd, 0, SEEK_END) > KEPT_BYTES && ftruncate(fd, KEPT_BYTES)) return;
}

} // namespace ordeal
