device_tests += {'dewarp': files('dewarp.c', 'reference.c')}
