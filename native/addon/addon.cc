// The server's handle on the engine. server/src/engine/addon.ts gives its types.
#include "lane.h"

#include <cerrno>
#include <memory>
#include <napi.h>
#include <stdexcept>
#include <sys/syscall.h>
#include <unistd.h>

namespace ordeal {
namespace {

std::vector<std::string> wordsOf(const Napi::Value &value) {
    auto array = value.As<Napi::Array>();
    std::vector<std::string> words(array.Length());
    for (uint32_t i = 0; i < words.size(); i++) words[i] = array.Get(i).As<Napi::String>();
    return words;
}

std::string_view bytesOf(const Napi::Value &value) {
    auto buffer = value.As<Napi::Buffer<char>>();
    return {buffer.Data(), buffer.Length()};
}

// Copied, because VS Code's Node allows no buffer over outside memory.
Napi::Value bufferOf(Napi::Env env, std::string_view bytes) {
    return Napi::Buffer<char>::Copy(env, bytes.data(), bytes.size());
}

class LaneHandle : public Napi::ObjectWrap<LaneHandle> {
  public:
    static Napi::Function define(Napi::Env env) {
        return DefineClass(
            env, "Lane",
            {InstanceMethod<&LaneHandle::submit>("submit"), InstanceMethod<&LaneHandle::status>("status"),
             InstanceMethod<&LaneHandle::takeEvents>("takeEvents"),
             InstanceMethod<&LaneHandle::takeSupervisorReport>("takeSupervisorReport"),
             InstanceMethod<&LaneHandle::readJob>("readJob"), InstanceMethod<&LaneHandle::errorOutput>("errorOutput"),
             InstanceMethod<&LaneHandle::endSweep>("endSweep"), InstanceMethod<&LaneHandle::probe>("probe"),
             InstanceMethod<&LaneHandle::stopRun>("stopRun"), InstanceMethod<&LaneHandle::stop>("stop"),
             InstanceMethod<&LaneHandle::trimOutput>("trimOutput"), InstanceMethod<&LaneHandle::dispose>("dispose")});
    }

    explicit LaneHandle(const Napi::CallbackInfo &info) : ObjectWrap(info) {
        auto given = info[0].As<Napi::Object>();
        LaneOptions options{wordsOf(given["command"]), wordsOf(given["environment"]), bytesOf(given["input"]),
                            bytesOf(given["setup"]), given.Get("preload").As<Napi::String>()};
        auto callback = Napi::ThreadSafeFunction::New(info.Env(), info[1].As<Napi::Function>(), "ordeal lane", 0, 1);
        try {
            lane_ = std::make_unique<Lane>(options, [callback](int news) {
                napi_status queued = callback.BlockingCall([news](Napi::Env env, Napi::Function listener) {
                    listener.Call({news == Lane::JOB_DONE ? env.Undefined() : Napi::Number::New(env, news)});
                });
                if (news != Lane::JOB_DONE && queued == napi_ok) callback.Release();
            });
        } catch (...) {
            callback.Release();
            throw;
        }
    }

  private:
    Lane &lane() {
        if (!lane_) throw std::logic_error("the lane has been disposed of");
        return *lane_;
    }

    void submit(const Napi::CallbackInfo &info) { lane().submit(bytesOf(info[0])); }
    void stop(const Napi::CallbackInfo &) { lane().stop(); }
    void dispose(const Napi::CallbackInfo &) { lane_.reset(); }
    void endSweep(const Napi::CallbackInfo &) { lane().shared().end_sweep = true; }
    void trimOutput(const Napi::CallbackInfo &) { lane().trimOutput(); }
    Napi::Value errorOutput(const Napi::CallbackInfo &info) { return bufferOf(info.Env(), lane().errorOutput()); }

    Napi::Value takeEvents(const Napi::CallbackInfo &info) {
        return bufferOf(info.Env(), lane().takeEvents(info[0].As<Napi::Boolean>()));
    }

    Napi::Value takeSupervisorReport(const Napi::CallbackInfo &info) {
        return bufferOf(info.Env(), lane().takeSupervisorReport());
    }

    Napi::Value readJob(const Napi::CallbackInfo &info) {
        size_t size = std::min<size_t>(info[0].As<Napi::Number>().Uint32Value(), JOB_BYTES);
        return bufferOf(info.Env(), {lane().shared().job, size});
    }

    Napi::Value status(const Napi::CallbackInfo &info) {
        const channel &shared = lane().shared();
        auto status = Napi::Object::New(info.Env());
        status["launcher"] = lane().pid();
        status["keeper"] = shared.supervision.keeper.load();
        status["hasTimers"] = shared.supervision.has_timers != 0;
        status["overflowed"] = shared.overflowed != 0;
        status["jobActive"] = shared.job_active != 0;
        status["serial"] = shared.run.serial.load();
        status["pid"] = shared.run.pid.load();
        status["inPlace"] = shared.run.in_place != 0;
        status["planIndex"] = shared.run.plan_index.load();
        status["sleepCreditMs"] = shared.run.sleep_credit_ms.load();
        return status;
    }

    // (pid, tid, 'nudge' | 'sample' | 'final')
    void probe(const Napi::CallbackInfo &info) {
        std::string purpose = info[2].As<Napi::String>();
        lane().shared().probe_wanted = purpose != "nudge";
        lane().shared().final_probe = purpose == "final";
        syscall(SYS_tgkill, info[0].As<Napi::Number>().Int32Value(), info[1].As<Napi::Number>().Int32Value(),
                PROBE_SIGNAL);
    }

    // Marks the run with this serial as stopped on purpose. The caller then kills it.
    void stopRun(const Napi::CallbackInfo &info) {
        lane().shared().stopped_serial = info[0].As<Napi::Number>().Uint32Value();
    }

    std::unique_ptr<Lane> lane_;
};

Napi::Value describeCalls(Napi::Env env) {
    const char *const rows[][4] = {
#define CALL(name, family, error, aliases) {#name, #family, #error, aliases},
#include "calls.def"
#undef CALL
    };
    auto calls = Napi::Array::New(env);
    for (const auto &[name, family, error, aliases] : rows) {
        auto call = Napi::Object::New(env);
        call["name"] = name;
        call["family"] = family;
        call["error"] = error;
        call["aliases"] = aliases;
        calls[calls.Length()] = call;
    }
    return calls;
}

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
    exports["Lane"] = LaneHandle::define(env);
    exports["calls"] = describeCalls(env);
    return exports;
}

} // namespace

NODE_API_MODULE(ordeal, initialise)

} // namespace ordeal
