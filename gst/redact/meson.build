sources += files('hold.c', 'painter.c', 'redact.c', 'trail.c')
sources += embed_kernel.process(kernel_dir / 'redact/redact.cl')
