sources += files(
  'covariance.c',
)
