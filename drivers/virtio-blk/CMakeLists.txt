riffle_component(NAME virtio-blk SOURCES main.c ../virtio/device.c ../virtio/queue.c CORE)
