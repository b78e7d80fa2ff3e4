plain_tests += {'lut-cube': files('cube.c')}
device_tests += {'lut': files('lut.c')}
