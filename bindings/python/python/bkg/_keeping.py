"""Keeping a template and a key, and putting the key to use."""

from . import _native
from ._layout import Path


def store(path: Path, template: bytes, *, replacing: bytes | None = None) -> None:
    """Writes a template, so that no crash and no second writer can lose one.

    To replace a file, pass the bytes that you read from it as `replacing`. If it holds
    anything else by now, it is left alone, with a `FileExistsError`.
    """
    old = None if replacing is None else bytes(memoryview(replacing))
    _native.store(path, bytes(memoryview(template)), old)


def recovery_code(key: bytes) -> str:
    """The key as 62 characters to write down, with a checksum."""
    return _native.recovery_code(bytes(memoryview(key)))


def key_from(code: str) -> bytes:
    """The key in a recovery code, however it is spaced and in either case.

    A mistyped code raises `InputError`.
    """
    return _native.key_from(code)


def derive(key: bytes, purpose: str) -> bytes:
    """A subkey of 32 bytes for one purpose, such as "files"."""
    return _native.derive(bytes(memoryview(key)), purpose)
