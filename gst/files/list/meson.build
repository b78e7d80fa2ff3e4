sources += files('image-list.c', 'imagelistsrc.c')
