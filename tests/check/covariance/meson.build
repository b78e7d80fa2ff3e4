device_tests += {'covariance': files('covariance.c', '../desaturate/pictures.c')}
plain_tests += {'moments': files('mathematics.c')}
