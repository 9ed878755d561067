riffle_component(NAME virtio-rng SOURCES main.c ../virtio/device.c ../virtio/queue.c)
