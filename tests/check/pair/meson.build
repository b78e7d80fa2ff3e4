plain_tests += {'pair': files('matching.c', 'negotiation.c', 'rig.c', 'streaming.c')}
