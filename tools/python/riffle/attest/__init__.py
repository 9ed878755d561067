"""The remote verifier. `command.py` is `riffle attest`; docs/attestation.md is the manual."""
