"""Buffers for the tests that call C functions directly."""

import ctypes

from isogc.tools.kinds.codecs import Complex


def buffer(data):
    """Writable memory that holds exactly these bytes."""
    return ctypes.create_string_buffer(data, len(data))


def encode(p, elements):
    """Elements of Fp2, end to end."""
    return Complex(p).encode_all(elements)


def decode(p, data):
    return tuple(Complex(p).decode_all(data, len(data) // Complex(p).size))
