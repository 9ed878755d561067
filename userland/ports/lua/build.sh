. "$RECIPE/../common.sh"

debian_patches 0004-cve-2022-28805 0005-cve-2022-33099
cd src
rm luac.c
program_from_folder -DLUA_COMPAT_5_3 -DLUA_USE_POSIX
