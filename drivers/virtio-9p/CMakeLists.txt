riffle_component(NAME virtio-9p SOURCES main.c ../virtio/device.c ../virtio/queue.c)
