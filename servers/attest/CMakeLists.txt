include(libraries.cmake)
riffle_third_party(NAME cryptography
    SOURCE libb2 libb2_0.98.1.orig.tar.gz
        10053dbc2fa342516b780a6bbf6e7b2a2360b8d49c5ac426936bf3df82526732
    SOURCE libsodium libsodium_1.0.18.orig.tar.gz
        d59323c6b712a1519a5daf710b68f5e7fde57040845ffec53850911f10a5d4f4
    SCRIPT libraries.sh
    OUTPUTS ${library_names})

riffle_component(NAME attest OPTIONS ${library_options} DEPENDS third_party_cryptography
    SOURCES challenge.c crypto.c main.c measurer.c path.c target.c wire.c ${library_sources})
