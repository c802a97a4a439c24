"""Serves a folder over FTP on loopback, and prints the port: ftpd.py KIND FOLDER PASSWORD [PEM]."""

import logging
import os
import sys

from pyftpdlib import handlers
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.servers import FTPServer

kind, folder, password, *pem = sys.argv[1:]


class Awkward(handlers.FTPHandler):
    """An old server on Windows, behind NAT: it names the wrong address, and renames over no file."""

    masquerade_address = "127.0.0.2"
    proto_cmds = {name: command for name, command in handlers.proto_cmds.items() if name != "EPSV"}

    def ftp_RNTO(self, path: str) -> None:
        if os.path.exists(path):
            self.respond("550 Cannot create a file when that file already exists.")
        else:
            super().ftp_RNTO(path)


if kind == "tls":
    handler = handlers.TLS_FTPHandler
    handler.certfile = pem[0]
    handler.tls_control_required = handler.tls_data_required = True
else:
    handler = Awkward if kind == "awkward" else handlers.FTPHandler
handler.authorizer = DummyAuthorizer()
handler.authorizer.add_user("tilecast", password, folder, perm="elradfmw", msg_login="Hello.")
handler.auth_failed_timeout = 0.001
logging.basicConfig(level=logging.ERROR)
server = FTPServer(("127.0.0.1", 0), handler)
print(server.address[1], flush=True)
server.serve_forever()
