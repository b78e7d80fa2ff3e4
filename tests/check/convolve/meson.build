device_tests += {
  'convolve-cases': files('cases.c'),
  'convolve-random': files('random.c', 'reference.c'),
  'convolve-strips': files('strips.c', 'reference.c'),
  'convolve-wide': files('wide.c', 'reference.c'),
  'convolve-masks': files('masks.c', 'mask-model.c', 'reference.c'),
  'convolve-detections': files('detections.c'),
  'convolve-launches': files('launches.c'),
  'convolve-live': files('live.c', 'reference.c'),
  'convolve-light': files('light.c', 'mask-model.c', 'reference.c'),
}
