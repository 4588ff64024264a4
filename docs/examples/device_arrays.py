"""Clusters hits that are already on the device, and enqueues a dependent kernel with no wait on the host."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

import hgclue

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
x = cl_array.to_device(queue, np.array([0.0, 0.5, 9.0, 9.5, 30.0], np.float32))
y = cl_array.zeros_like(x)
weight = cl_array.to_device(queue, np.array([2, 3, 2, 4, 1], np.float32))

clue = hgclue.Clue(dc=1, kappa=2, device=queue)
clue.reserve(max_rows=1000)
pending = clue.enqueue(dim=(x, y), weight=weight)
clustered = cl_array.if_positive(pending.cluster_index + 1, weight, cl_array.zeros_like(weight))

result = pending.wait()
print(result.summary["clusters"], "clusters hold a weight of", clustered.get().sum())
