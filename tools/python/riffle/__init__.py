"""The host side of Riffle: building, booting and testing it. Only the standard library is used."""
