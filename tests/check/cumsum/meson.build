device_tests += {'cumsum': files('model.c', 'streaming.c', 'values.c')}
