"""aiosmtpd, which files each email that it takes as a JSON line.

Usage: inbox.py PORT FOLDER. It reads `server.crt` and `server.key` there, and writes `inbox.jsonl`.
It wants TLS, the user `bawwab` and the password `p@ss word`.
"""

import json
import signal
import ssl
import sys
from email import message_from_bytes, policy
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session


class Inbox:
    async def handle_DATA(self, _: SMTP, __: Session, envelope: Envelope) -> str:
        message = message_from_bytes(envelope.original_content or b"", policy=policy.default)
        keep(
            {"to": envelope.rcpt_tos, "subject": message["subject"], "text": message.get_content()}
        )
        return "250 OK"


def keep(email: dict[str, object]) -> None:
    with open(folder / "inbox.jsonl", "a") as file:
        print(json.dumps(email), file=file)


def is_known(_: str, user: bytes, password: bytes) -> bool:
    return (user, password) == (b"bawwab", b"p@ss word")


port, folder = int(sys.argv[1]), Path(sys.argv[2])
tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
tls.load_cert_chain(folder / "server.crt", folder / "server.key")
Controller(
    Inbox(),
    "127.0.0.1",
    port,
    ssl_context=tls,
    auth_required=True,
    auth_require_tls=False,  # It would count only STARTTLS.
    auth_callback=is_known,
).start()
print(f"Bound to {port}", flush=True)
signal.pause()
