"""Read-only memory maps that hold no file descriptor, so any number can be open at once."""

import ctypes
import mmap
import os
import sys
import weakref
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray


def map_file(file: BinaryIO) -> NDArray[np.uint8]:
    """Maps a whole file. The map outlives `file`, and ends with the last array that uses it."""
    content = np.frombuffer(_map(file.fileno()), np.uint8)
    content.flags.writeable = False
    return content


if sys.platform == "win32":

    def _map(descriptor: int) -> memoryview:
        return memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ))

else:
    # Before Python 3.13 the mmap module keeps a descriptor for each map.
    _libc = ctypes.CDLL(None, use_errno=True)
    _libc.mmap.restype = ctypes.c_ssize_t
    _libc.mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_int64)
    _libc.munmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t)

    def _map(descriptor: int) -> memoryview:
        size = os.fstat(descriptor).st_size
        address = _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, descriptor, 0)
        if address == -1:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        memory = (ctypes.c_uint8 * size).from_address(address)
        # Not at exit: a daemon thread may still be reading.
        weakref.finalize(memory, _libc.munmap, address, size).atexit = False
        return memoryview(memory)
