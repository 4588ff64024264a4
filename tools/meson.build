subdir('io')
subdir('run')
subdir('bench')
