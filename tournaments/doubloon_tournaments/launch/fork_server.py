"""Starts Python bots by forking a process that has already imported gRPC and the SDK. It runs only on Linux.

`python fork_server.py MODULE ARGUMENTS...` forks the server, and then runs MODULE as `python -m` would. That
saves a worker from importing gRPC a second time, and the server is split off before the worker has read a job
or opened a channel. The server never reads a request either: it only passes a socket to each new process. So
no bot inherits memory that held a key, a token or another bot's parameters.

`forked_process.py` has the worker's side.
"""

import builtins
import gc
import io
import marshal
import os
import runpy
import socket
import sys
import threading
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import NoReturn

SERVER_VARIABLE = "DOUBLOON_FORK_SERVER"
"""The environment variable that gives the worker the server's process id and its socket's descriptor."""
# These are the positions of arg_start and arg_end in /proc/self/stat, counted from the field after the name.
_ARGUMENT_ADDRESSES = slice(45, 47)


def _main() -> None:
    if not sys.flags.safe_path:
        del sys.path[0]
    # Imports make many objects and no garbage.
    gc.disable()
    import doubloon.internal.client

    for name in doubloon.__all__:
        getattr(doubloon, name)
    # Otherwise the first garbage collection in each bot would make its own copy of every shared page.
    gc.freeze()
    gc.enable()
    # A debugger or a monitor can start a thread in every Python, and a forked bot would lack that thread.
    if threading.active_count() == 1:
        ours, theirs = socket.socketpair()
        if (server := os.fork()) == 0:
            ours.close()
            _run_script(_become_bot(_serve(theirs)))
        theirs.close()
        os.environ[SERVER_VARIABLE] = f"{server} {ours.detach()}"
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)


def _serve(worker: socket.socket) -> socket.socket:
    """Forks whenever the worker sends a socket, and returns that socket in the new process."""
    _set_command_line(["doubloon_tournaments.launch.fork_server"])
    # The runner sees that a worker has died by the end of its pipes, so the server must not hold them.
    with open(os.devnull, "r+b") as nothing:  # noqa: PTH123
        for descriptor in 0, 1, 2:
            os.dup2(nothing.fileno(), descriptor)
    with worker, suppress(OSError):
        while descriptors := socket.recv_fds(worker, 1, 1)[1]:
            if (child := os.fork()) == 0:
                # The worker adopts an orphan, and can then wait for it as for any other child.
                if os.fork():
                    os._exit(0)
                return socket.socket(fileno=descriptors[0])
            os.close(descriptors[0])
            os.waitpid(child, 0)
            worker.send(b".")
    os._exit(0)


def _become_bot(worker: socket.socket) -> CodeType:
    """Reads the request, makes this process like a new Python that runs it, and returns the script's code."""
    import resource

    os.setsid()
    with worker, worker.makefile("rb") as request:
        [output] = socket.recv_fds(worker, 1, 1)[1]
        command, folder, environment, cores, open_files = marshal.loads(request.read())
        worker.sendall(b"%d" % os.getpid())
    for descriptor in 1, 2:
        os.dup2(output, descriptor)
    os.close(output)
    os.sched_setaffinity(0, cores)
    resource.setrlimit(resource.RLIMIT_NOFILE, open_files)
    os.chdir(folder)
    # Older Pythons leave the parent's id here after a fork.
    vars(threading.main_thread())["_native_id"] = os.getpid()
    # Python has noted whether the worker's standard error can seek, which a pipe cannot.
    errors = io.FileIO(2, "wb", closefd=False)
    errors.name = "<stderr>"
    sys.stderr = io.TextIOWrapper(errors, sys.stdout.encoding, "backslashreplace", "\n", write_through=True)
    vars(sys.stderr)["mode"], vars(sys)["__stderr__"] = "w", sys.stderr
    script = os.path.join(Path.cwd(), command[1])  # noqa: PTH118
    code = _compile(script) if _imports_are_the_same(Path(script), environment) else None
    if code is None:
        os.execve(command[0], command, environment)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[:], sys.orig_argv[:] = command[1:], command
    if not sys.flags.safe_path:
        sys.path.insert(0, str(Path(script).resolve().parent))
    _set_command_line(command)
    return code


def _imports_are_the_same(script: Path, environment: dict[str, str]) -> bool:
    """Returns whether a new Python would import the modules that this one has, with the same settings."""
    changed = {name for name, _ in environment.items() ^ os.environ.items()} - {"PATH"}
    search_path = environment.get("PYTHONPATH")
    if any(not name.startswith("DOUBLOON_") for name in changed):
        return False
    if search_path and not all(folder.startswith("/") for folder in search_path.split(":")):
        return False
    with suppress(OSError):
        return not any(entry.name.split(".")[0] in sys.modules for entry in script.resolve().parent.iterdir())
    return False


def _compile(script: str) -> CodeType | None:
    """Returns the script's code, or None if it has a fault that Python should report in its own words."""
    with suppress(Exception):
        source = Path(script).read_bytes()
        # Python refuses a script with a comment that is not UTF-8, but `compile` would not.
        source.decode()
        return compile(source, script, "exec", dont_inherit=True)
    return None


def _run_script(code: CodeType) -> NoReturn:
    """Runs the code as `__main__`. Unlike with `runpy`, the module is still there when exit handlers run."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    file = code.co_filename
    vars(main).update(__file__=file, __loader__=SourceFileLoader("__main__", file), __builtins__=builtins)
    # This file runs as a script too, so it shows which of these names this version of Python defines.
    optional: dict[str, object] = {"__cached__": None, "__annotations__": {}}
    vars(main).update({name: value for name, value in optional.items() if name in globals()})
    try:
        exec(code, vars(main))
    except Exception as error:
        traceback = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(traceback), traceback)
        sys.exit(1)
    sys.exit()


def _set_command_line(command: list[str]) -> None:
    """Changes the command that `ps` shows, as far as it fits in the place of the worker's."""
    with suppress(OSError):
        fields = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()
        start, end = map(int, fields[_ARGUMENT_ADDRESSES])
        text = b"\0".join(map(os.fsencode, command))[: end - start - 1]
        with Path("/proc/self/mem").open("r+b", buffering=0) as memory:
            os.pwrite(memory.fileno(), text.ljust(end - start, b"\0"), start)


if __name__ == "__main__":
    _main()
