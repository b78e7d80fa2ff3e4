plain_tests += {'pair': files('matching.c', 'negotiation.c', 'rig.c', 'streaming.c')}
device_tests += {'pair-readers': files('readers.c')}
