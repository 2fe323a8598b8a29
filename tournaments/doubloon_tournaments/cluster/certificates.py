"""The TLS certificates with which a cluster's machines authenticate each other."""

from __future__ import annotations

import secrets
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

LIFETIME = timedelta(days=3650)
CLOCK_SKEW = timedelta(days=1)

_ONLY_SIGNS_CERTIFICATES = x509.KeyUsage(
    key_cert_sign=True,
    crl_sign=False,
    digital_signature=False,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    encipher_only=False,
    decipher_only=False,
)


def issue_certificates() -> tuple[bytes, bytes]:
    """Returns a new authority's certificate, and a member's key and certificate, as PEM.

    The authority's key is discarded, so no other certificate can ever be signed. One member certificate
    serves all roles, because Dask lets any certificate act in any of them. The extensions are those that
    RFC 5280 requires, so that the folder keeps working as TLS libraries get stricter.
    """
    signer, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    issuer = _name(f"Doubloon cluster {secrets.token_hex(4)}")
    now = datetime.now(UTC)
    blank = x509.CertificateBuilder(
        issuer_name=issuer, not_valid_before=now - CLOCK_SKEW, not_valid_after=now + LIFETIME
    )
    authority = (
        blank.subject_name(issuer)
        .public_key(signer.public_key())
        .serial_number(x509.random_serial_number())
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(_ONLY_SIGNS_CERTIFICATES, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(signer.public_key()), critical=False)
        .sign(signer, hashes.SHA256())
    )
    both_ends = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH])
    member = (
        blank.subject_name(_name("Doubloon cluster member"))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(both_ends, critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False
        )
        .sign(signer, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return authority.public_bytes(Encoding.PEM), private + member.public_bytes(Encoding.PEM)


def is_signed_by(authority: bytes, member: bytes) -> bool:
    """Returns whether the authority signed the member. Raises ValueError if either has no certificate."""
    signer, signed = map(x509.load_pem_x509_certificate, (authority, member))
    try:
        signed.verify_directly_issued_by(signer)
    except (ValueError, InvalidSignature):
        return False
    return True


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])
