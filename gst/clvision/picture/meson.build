library_sources += files('color.c', 'picture.c')
