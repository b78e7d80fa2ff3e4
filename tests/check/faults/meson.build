# The programs export the shim's functions, so the plugin calls the shim and not libOpenCL.
foreach name : ['cache', 'driver', 'events', 'foreign', 'limits', 'other-drivers', 'quick-start', 'sharing', 'small-device']
  fault_tests += {'faults-' + name: files(name + '.c', 'shim.c', 'subjects.c')}
endforeach
fault_tests += {
  'faults-context': files('context.c', 'shim.c', 'subjects.c', '../core/own-context.c'),
}
