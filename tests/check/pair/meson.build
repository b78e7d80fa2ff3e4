plain_tests += {'pair': files('clip.c', 'forks.c', 'matching.c', 'model.c', 'negotiation.c',
  'pipeline.c', 'rig.c', 'seeking.c', 'streaming.c')}
device_tests += {'pair-readers': files('readers.c')}
