"""The few calls of Windows that the standard library lacks. Elsewhere this module is empty."""

import ctypes
import sys
from typing import BinaryIO

if sys.platform == "win32":
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE

    CREATE_SUSPENDED = 0x4
    _KILL_ON_JOB_CLOSE = 0x2000
    _EXTENDED_LIMITS = 9
    _SET_QUOTA_AND_TERMINATE = 0x101
    _QUERY_LIMITED_INFORMATION = 0x1000

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = HANDLE

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, on 64 bits."""

        _fields_ = (("times", DWORD * 4), ("flags", DWORD), ("rest", DWORD * 31))

    class _MemoryCounters(ctypes.Structure):
        """PROCESS_MEMORY_COUNTERS_EX2, on 64 bits."""

        _fields_ = (
            ("before", ctypes.c_uint64 * 10),
            ("private_working_set", ctypes.c_uint64),
            ("after", ctypes.c_uint64),
        )

    def _checked(result: int | None) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result

    def set_end_of_file(file: BinaryIO, size: int) -> None:
        file.seek(size)
        _checked(_kernel.SetEndOfFile(HANDLE(msvcrt.get_osfhandle(file.fileno()))))

    def private_working_set(pid: int) -> int:
        """0 from a Windows that is too old to say."""
        counters = _MemoryCounters()
        process = HANDLE(_checked(_kernel.OpenProcess(_QUERY_LIMITED_INFORMATION, False, pid)))
        _kernel.K32GetProcessMemoryInfo(process, ctypes.byref(counters), ctypes.sizeof(counters))
        _kernel.CloseHandle(process)
        return int(counters.private_working_set)

    class Job:
        """A Job Object. Its processes, and all that they start, end with `close` or with us."""

        def __init__(self) -> None:
            self._handle = HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
            limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
            content = ctypes.byref(limits), ctypes.sizeof(limits)
            _checked(_kernel.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, *content))

        def add(self, pid: int) -> None:
            process = HANDLE(_checked(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)))
            try:
                _checked(_kernel.AssignProcessToJobObject(self._handle, process))
            finally:
                _kernel.CloseHandle(process)

        def close(self) -> None:
            handle, self._handle = self._handle, HANDLE()
            if handle:
                _kernel.CloseHandle(handle)
