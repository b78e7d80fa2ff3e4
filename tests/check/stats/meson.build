device_tests += {
  'covariance': files('covariance.c', 'pictures.c'),
  'desaturate': files('desaturate.c', 'pictures.c'),
  'estimator': files('estimator.c', 'pictures.c'),
}
plain_tests += {'stats-mathematics': files('mathematics.c')}
