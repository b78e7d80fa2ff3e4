sources += files('companion.c', 'layout.c')
