from mpi4py import MPI

world = MPI.COMM_WORLD
block = bytearray(1000)
if world.rank == 0:
    world.send(list(range(100)), dest=1, tag=7)
else:
    world.recv()
world.Bcast(block, root=1)
world.Ibarrier().wait()
