"""A key exchange with PyPI's highctidh package, which runs on isogc's library when that is on the path."""

from importlib.util import find_spec

from highctidh import ctidh

scheme = ctidh(512)
alice, bob = scheme.generate_secret_key(), scheme.generate_secret_key()
alice_public, bob_public = scheme.derive_public_key(alice), scheme.derive_public_key(bob)

if scheme.dh(alice, bob_public) != scheme.dh(bob, alice_public):
    raise SystemExit("the secrets differ")
print("Python: Alice and Bob share a secret, by", find_spec("highctidh_512").origin)
