// A bare kernel sees its three-dimensional grid and can synchronise its block.
// flags: -fopenmp-extensions
#include "check.h"
#include <ompx.h>

#if __clang_major__ >= 22
#define GRID num_teams(3, 2) thread_limit(5, 4, 2)
enum { GRID_X = 3, GRID_Y = 2, BLOCK_X = 5, BLOCK_Y = 4, BLOCK_Z = 2 };
#else
#define GRID num_teams(6) thread_limit(40)
enum { GRID_X = 6, GRID_Y = 1, BLOCK_X = 40, BLOCK_Y = 1, BLOCK_Z = 1 };
#endif
enum { BLOCKS = 6, THREADS = 40 };

int main(void) {
  int cells[BLOCKS][THREADS] = {{0}};
#pragma omp target teams ompx_bare GRID map(tofrom : cells)
  {
    CHECK(ompx_grid_dim_x() == GRID_X && ompx_grid_dim_y() == GRID_Y && ompx_grid_dim_z() == 1);
    CHECK(ompx_block_dim_x() == BLOCK_X && ompx_block_dim_y() == BLOCK_Y);
    CHECK(ompx_block_dim_z() == BLOCK_Z && ompx_block_id_z() == 0);
    int block = ompx_block_id_x() + GRID_X * ompx_block_id_y();
    int id = ompx_thread_id_x() + BLOCK_X * (ompx_thread_id_y() + BLOCK_Y * ompx_thread_id_z());
    cells[block][id] = 100 * block + id;
    ompx_sync_block_acq_rel();
    int mirrored = cells[block][THREADS - 1 - id];
    ompx_sync_block(ompx_seq_cst);
    cells[block][id] = mirrored;
    ompx_sync_block_divergent(ompx_acq_rel);
    CHECK_EQ(cells[block][0], 100 * block + THREADS - 1);
  }
  for (int block = 0; block < BLOCKS; block++)
    for (int id = 0; id < THREADS; id++)
      CHECK_EQ(cells[block][id], 100 * block + THREADS - 1 - id);
  return finish();
}
