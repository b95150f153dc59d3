"""Keychains in memory, with the faults of real ones."""

from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked


class LikeWindows(KeyringBackend):
    """An entry takes 2,560 bytes of UTF-16, and more raises an error that is not keyring's own."""

    priority = 1

    def __init__(self):
        super().__init__()
        self.entries = {}
        self.is_locked = False

    def get_password(self, service, name):
        return self.entries.get((service, name))

    def set_password(self, service, name, password):
        if self.is_locked:
            raise KeyringLocked("it is locked")
        if len(password.encode("utf-16-le")) > 2560:
            raise Exception(1783, "CredWrite", "The stub received bad data.")
        self.entries[service, name] = password

    def delete_password(self, service, name):
        del self.entries[service, name]
