"""What compiled engines share at run time: packing, task scheduling, threads and scratch memory."""
