device_tests += {'scale-values': files('values.c', 'reference.c')}
device_tests += {'scale-periodic': files('periodic.c', 'reference.c')}
plain_tests += {'scale-stream': files('stream.c', 'reference.c')}
plain_tests += {'scale-detections': files('detections.c')}
