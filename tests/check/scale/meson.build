device_tests += {'scale-values': files('values.c', 'reference.c')}
plain_tests += {'scale-stream': files('stream.c', 'reference.c')}
plain_tests += {'scale-detections': files('detections.c')}
