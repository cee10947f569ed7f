// A teams reduction counts every team, also when there are more teams than buffer records.
#include "team_totals.h"

int main(void) {
  const int grids[][2] = {{1, 1},   {1, 100},  {2, 33},   {31, 7},   {33, 64},
                          {130, 96}, {1023, 3}, {1024, 2}, {1025, 33}, {2500, 5}};
  for (int i = 0; i < LENGTH(grids); i++)
    reduce_over(grids[i][0], grids[i][1]);
  return finish();
}
