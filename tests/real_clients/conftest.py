"""These tests start real agent clients. Only `make test-clients` runs them, with no network."""

import socket

import pytest


@pytest.fixture(autouse=True)
def only_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("real clients run only with nothing but loopback. Use `make test-clients`.")
