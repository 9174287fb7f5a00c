# Loaded into gdb for a replay. server/src/gdb.ts calls the functions named ordeal_*.
import itertools
import os
import signal
import sys
import threading

import gdb

RUNTIME = "libordeal.so"


def is_users(frame):
    table = frame.find_sal().symtab
    return bool(table) and not table.objfile.filename.endswith(RUNTIME) and os.path.exists(table.fullname())


def innermost_user_frame():
    frame = gdb.newest_frame()
    while frame and not is_users(frame):
        frame = frame.older()
    return frame


class UserFramesFirst:
    """Starts each stack at the user's code, where it is inside libc or the runtime."""

    name = "ordeal"
    priority = 100
    enabled = True

    def filter(self, frames):
        if innermost_user_frame() is None:
            return frames
        return itertools.dropwhile(lambda frame: not is_users(frame.inferior_frame()), frames)


def select_user_frame(event):
    frame = innermost_user_frame() if isinstance(event, gdb.SignalEvent) else None
    if frame and frame != gdb.newest_frame():
        frame.select()
        gdb.execute("frame")


gdb.frame_filters[UserFramesFirst.name] = UserFramesFirst()
gdb.events.stop.connect(select_user_frame)


def switch_thread(number):
    for thread in gdb.selected_inferior().threads():
        if thread.global_num == number:
            thread.switch()


def ready_adapter_for_children(left):
    """gdb's debug adapter takes leaving a parent for the program's end, and cannot name a child's threads."""
    end_session = getattr(sys.modules.get("gdb.dap.events"), "_on_exit", None)
    if end_session:
        gdb.events.exited.disconnect(end_session)
        gdb.events.exited.connect(lambda event: event.inferior.num in left or end_session(event))
    for name, module in sys.modules.items():
        if name.startswith("gdb.dap.") and hasattr(module, "set_thread"):
            module.set_thread = switch_thread


def ordeal_follow_forks(numbers):
    """Follows the child of the program's numbers[0]-th fork, then that of the child's numbers[1]-th, and so on."""
    sides = iter([side for number in numbers for side in ["parent"] * (number - 1) + ["child"]])
    left = set()

    class Follow(gdb.Function):
        def invoke(self, is_fork):
            side = next(sides, "parent") if is_fork else "parent"
            gdb.execute("set follow-fork-mode " + side)
            if side == "child":
                if not left:
                    ready_adapter_for_children(left)
                left.add(gdb.selected_inferior().num)
            return False

    Follow("ordeal_follow")
    # system, popen and posix_spawn use vfork, and the runtime does not count them.
    for event, is_fork in ("fork", 1), ("vfork", 0):
        gdb.execute("tcatch " + event, to_string=True)
        gdb.execute("condition $bpnum $ordeal_follow(%d)" % is_fork)


def ordeal_stop_at(file, line):
    gdb.Breakpoint(source=file, line=line, temporary=True)


def ordeal_pause_after(seconds, stops_to_skip):
    """Pauses a hung program, once, when it has run for so long without a stop."""
    timer = None

    def pause(pid):
        gdb.post_event(lambda: gdb.events.cont.disconnect(resumed))
        os.kill(pid, signal.SIGINT)

    def cancel():
        if timer:
            timer.cancel()

    def resumed(_):
        nonlocal timer
        cancel()
        pid = gdb.selected_inferior().pid
        if stops_to_skip <= 0 and pid > 0:
            timer = threading.Timer(seconds, pause, [pid])
            timer.daemon = True
            # gdb needs SIGCHLD for itself, so the thread must start with it blocked.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
            timer.start()
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def stopped(_):
        nonlocal stops_to_skip
        stops_to_skip -= 1
        cancel()

    gdb.events.cont.connect(resumed)
    gdb.events.stop.connect(stopped)
    gdb.events.exited.connect(stopped)
