sources += files('input.c', 'match.c', 'pair.c', 'upstream.c', 'watchdog.c')
