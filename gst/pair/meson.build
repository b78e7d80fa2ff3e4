sources += files('events.c', 'fork.c', 'frames.c', 'input.c', 'match.c', 'output.c', 'pair.c',
  'queries.c', 'seek.c', 'timer.c')
