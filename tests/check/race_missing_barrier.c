// `nowait` lets threads read a team's array before the others have filled it.
int main(void) {
  int out[2][128];
#pragma omp target teams distribute num_teams(2) map(from : out)
  for (int team = 0; team < 2; team++) {
    int tile[128] = {0};
#pragma omp parallel num_threads(128)
    {
#pragma omp for nowait
      for (int i = 0; i < 128; i++)
        tile[i] = i + team;
#pragma omp for
      for (int i = 0; i < 128; i++)
        out[team][i] = tile[127 - i]; // finding: race "`tile`" "`nowait`"
    }
  }
}
