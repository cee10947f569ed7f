// With full debug information, a section is held against its variable and not just its frame.
// flags: -g
typedef struct {
  double x, y;
} Point;

static void send(Point *points, int count) {
#pragma omp target map(to : points[0 : count]) // finding: fault "`corners` has 96 bytes"
  {
  }
}

int main(int one, char **arguments) {
  int first[100] = {0};
  Point corners[2][3] = {0};
  send(corners[0], 6);
  send(corners[0], 6 + one);
#pragma omp target map(tofrom : first[0 : 100 + one]) // finding: fault "`first` has 400 bytes"
  first[0] = 1;
}
