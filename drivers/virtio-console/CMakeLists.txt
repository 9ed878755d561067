riffle_component(NAME virtio-console SOURCES control.c main.c ../virtio/device.c ../virtio/queue.c)
