"""Publishes the JSON list of worker addresses on stdin in a real TCPStore on loopback, until stdin closes."""

import json
import socket
import sys

from torch.distributed import TCPStore

listener = socket.create_server(("127.0.0.1", 0))
host, port = listener.getsockname()
store = TCPStore(host, port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach())
for rank, url in enumerate(json.loads(sys.stdin.readline())):
    store.set(f"debug_server/rank{rank}", url)
print(json.dumps({"store": f"{host}:{store.port}", "keys": store.num_keys()}), flush=True)
sys.stdin.read()
