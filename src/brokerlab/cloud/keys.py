"""A lab's SSH key. Terraform sees only its public half."""

import hashlib
import re
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from brokerlab.files import write_atomically


def public_key(file: Path) -> str:
    """The public half of the key in `file`, which is made if it is missing."""
    if not file.exists():
        private = Ed25519PrivateKey.generate().private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
        )
        write_atomically(file, private.decode(), mode=0o600)
    public = serialization.load_ssh_private_key(file.read_bytes(), None).public_key()
    return public.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH).decode()


def resource_name(lab_name: str, key: str) -> str:
    """A name that all three clouds take. The key sets it apart from a colleague's lab of the same name."""
    words = re.sub(r"[^a-z0-9]+", "-", lab_name.lower())[:20].strip("-")
    return f"brokerlab-{words}-{hashlib.sha256(key.encode()).hexdigest()[:6]}"
