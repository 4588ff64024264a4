test('chain', executable('test_chain', 'test_chain.c', dependencies: clue_harness_dep), suite: ['chain', 'kernels'],
  timeout: 900)
