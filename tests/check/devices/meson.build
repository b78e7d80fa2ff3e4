device_tests += {'devices-provider': files('provider.c')}
