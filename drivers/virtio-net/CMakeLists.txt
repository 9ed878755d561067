# A queue holds more than one connection's window of frames.
riffle_component(NAME virtio-net SOURCES main.c ../virtio/device.c ../virtio/queue.c
    OPTIONS -DVIRTIO_QUEUE_SIZE=128)
