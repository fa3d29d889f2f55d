"""Running a program that cannot outlive Vitae, even if Vitae is killed."""

import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

if sys.platform == "win32":
    import ctypes
    import struct
    from ctypes.wintypes import HANDLE

    import psutil

    _SUSPENDED, _ANY_ACCESS = 0x4, 0x1FFFFF
    # A JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with only JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE set.
    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, struct.pack("16xI124x", 0x2000)

    @contextmanager
    def child_process(command: list[str], environment: Mapping[str, str]) -> Iterator["subprocess.Popen[bytes]"]:
        """Run the command for the length of the block, with its errors merged into its `stdout`.

        It runs in a job, whose programs Windows ends when the job's last handle is closed.
        """
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = HANDLE
        # Suspended, so that it starts no other program before it is in the job.
        process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            creationflags=subprocess.CREATE_NO_WINDOW | _SUSPENDED,
        )
        job = HANDLE(kernel.CreateJobObjectW(None, None))
        member = HANDLE(kernel.OpenProcess(_ANY_ACCESS, False, process.pid))
        try:
            is_set = kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, _KILL_ON_CLOSE, len(_KILL_ON_CLOSE))
            if not (is_set and kernel.AssignProcessToJobObject(job, member)):
                raise ctypes.WinError(ctypes.get_last_error())
            psutil.Process(process.pid).resume()
            yield process
        finally:
            kernel.CloseHandle(job)
            kernel.CloseHandle(member)
            process.kill()
            process.wait()

else:
    # A background shell waits for the end of its input, which only Vitae holds open, and then kills its group.
    _WATCHING = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'

    @contextmanager
    def child_process(command: list[str], environment: Mapping[str, str]) -> Iterator["subprocess.Popen[bytes]"]:
        """Run the command for the length of the block, with its errors merged into its `stdout`.

        It runs in a process group of its own, so that the watching shell survives a kill of Vitae's group.
        """
        process = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHING, "sh", *command],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        assert process.stdin
        try:
            yield process
        finally:
            process.stdin.close()
            process.kill()
            process.wait()
