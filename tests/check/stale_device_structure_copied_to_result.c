// Moving a whole structure is a use of its stale member if it goes into the program's own data.
struct Particle {
  double x, y, z;
  int kind;
};

int main(void) {
  struct Particle in = {1, 2, 3, 4}, out;
#pragma omp target data map(to : in)
  {
    in.y = 5;
#pragma omp target map(from : out)
    out = in; // finding: stale-device "`in`"
  }
  return out.y != 2;
}
