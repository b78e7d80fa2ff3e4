plain_tests += {'mesh': files('mesh.c', 'scan.c')}
device_tests += {'depthfuse': files('depthfuse.c', 'scan.c')}
