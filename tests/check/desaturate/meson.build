device_tests += {
  'desaturate': files('desaturate.c', 'pictures.c'),
  'estimator': files('estimator.c', 'pictures.c', 'scenes.c'),
  'estimator-copies': files('estimator-copies.c', 'pictures.c', 'scenes.c'),
}
