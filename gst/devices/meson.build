sources += files('provider.c')
