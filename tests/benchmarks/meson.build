executable('time-pipeline', 'time-pipeline.c', 'endpoints.c', dependencies: internals_dep)
executable('device-limits', 'device-limits.c', dependencies: [dependency('glib-2.0'), opencl_dep])
