# The folders of a new root disk, and the files of /etc. vfs fills /dev at each boot.
foreach(folder /bin /dev /mnt /sbin /usr/bin /usr/local/bin /var/run)
    riffle_install(FOLDER AS ${folder})
endforeach()
riffle_install(FOLDER AS /root MODE 700)
riffle_install(FOLDER AS /tmp MODE 1777)
riffle_install(FOLDER AS /var/tmp MODE 1777)

foreach(name group hosts networks os-release passwd profile services shells)
    riffle_install(FILE ${name} AS /etc/${name})
endforeach()
