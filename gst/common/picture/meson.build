sources += files(
  'color.c',
  'picture.c',
)
