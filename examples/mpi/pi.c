// Each MPI rank integrates its share of 4 / (1 + x^2) over [0, 1] on a device.
//
//   mpirun -n 4 devrt run --stats stats.json --cflags "$(mpicc --showme:compile) $(mpicc --showme:link)" pi.c
//
// The ranks write stats.0.json to stats.3.json.
#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

enum { STEPS = 100000 };

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  omp_set_default_device(rank % omp_get_num_devices());

  double share = 0, pi;
#pragma omp target teams distribute parallel for reduction(+ : share)
  for (int step = rank; step < STEPS; step += ranks) {
    double x = (step + 0.5) / STEPS;
    share += 4 / (1 + x * x) / STEPS;
  }

  MPI_Allreduce(&share, &pi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("pi = %.8f from %d ranks\n", pi, ranks);
  MPI_Finalize();
  return fabs(pi - M_PI) > 1e-8;
}
