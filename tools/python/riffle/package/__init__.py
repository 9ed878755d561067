"""The .deb and the tarball: what they hold, and the licences that go with that."""
