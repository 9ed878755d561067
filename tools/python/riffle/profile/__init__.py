"""`riffle profile`: where a workload's time goes, in the kernel, the components and programs."""
