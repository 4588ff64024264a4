kernel_files = []
foreach name : ['clue', 'hcal', 'hgcal', 'layer', 'pixel', 'strip', 'trackster', 'types']
  kernel_files += files('../include/hgclue/shared' / name + '.h')
endforeach
subdir('prim')
subdir('clue')
subdir('trackster')
subdir('pixel')
subdir('strip')
subdir('hcal')

fs = import('fs')
entries = []
foreach file : kernel_files
  entries += '    {"@0@/@1@", (const char[]){\n#embed "@2@" suffix(,)\n     0}},'.format(
    fs.name(fs.parent(file)), fs.name(file), file.full_path())
endforeach
embedded_kernels = configure_file(input: 'embedded_files.c.in', output: '@BASENAME@',
  configuration: {'entries': '\n'.join(entries)})
