plain_tests += {'program-source': files('source.c')}
device_tests += {
  'program-effects': files('effects.c', 'rig.c'),
  'program-ffmpeg': files('ffmpeg-form.c', 'rig.c'),
  'program-history': files('history.c', 'rig.c'),
  'program-masks': files('masks.c', 'rig.c'),
  'program-live': files('live.c', 'rig.c'),
}
# A fault test, to keep it from Oclgrind, which reports every failed build as a misuse.
fault_tests += {'faults-program': files('errors.c', 'rig.c')}
