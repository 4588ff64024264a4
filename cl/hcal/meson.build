kernel_files += files('hcal.cl', 'kernel_params.h')
